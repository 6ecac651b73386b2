#include "tracing/finalizers.hpp"

#include "os/thread.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {

void Finalizers::ensure_started() {
    if (!started_) {
        // Starting a thread takes locks while the stop signal is blocked.
        const Suspension suspension;
        std::call_once(start_, [this] {
            thread_ = os::start_thread("tenure-final", [this] { serve(); });
            started_ = true;
        });
    }
}

void Finalizers::shut_down() {
    {
        const std::lock_guard lock{lock_};
        ending_ = true;
    }
    changed_.notify_all();
    thread_ = {};
}

void Finalizers::add_roots_to(Marker& marker) {
    const std::lock_guard lock{lock_};
    for (std::size_t i = next_; i < queue_.size(); ++i) {
        marker.add(queue_[i]);
    }
}

std::size_t Finalizers::discover_in(std::size_t region, Marker* marker) {
    const RegionKind kind = memory_.regions.kind(region);
    if (!started_ || (kind != RegionKind::fixed && kind != RegionKind::humongous)) {
        return 0;
    }
    std::size_t bytes = 0;
    memory_.for_each_object(region, [&](Object object) {
        if (object.header().is_finalizable() &&
            (marker == nullptr || !memory_.marks.is_marked(object.address()))) {
            object.clear_flag(Header::finalizable_bit);
            discovered_.push_back(object);
            bytes += object.size();
            if (marker != nullptr) {
                marker->add(object);
            }
        }
    });
    return bytes;
}

void Finalizers::release() {
    if (discovered_.empty()) {
        return;
    }
    const std::lock_guard lock{lock_};
    queue_.append(discovered_);
    released_ += discovered_.size();
    discovered_.reset();
    changed_.notify_all();
}

void Finalizers::wait(bool impatient) {
    std::unique_lock lock{lock_};
    if (std::this_thread::get_id() == own_id_) {
        return;
    }
    for (const std::uint64_t target = released_; finished_ < target;) {
        const std::uint64_t before = finished_;
        const bool progressed =
            changed_.wait_for(lock, std::chrono::seconds{1}, [&] { return finished_ != before; });
        if (!progressed && impatient) {
            return;
        }
    }
}

void Finalizers::serve() {
    Mutator& self = Attachments::attach(threads_);
    std::array<Object, 64> batch;
    for (std::size_t count = 0;;) {
        {
            // Its stack holds only queued objects, and stale words would keep finished ones.
            const Suspension suspension{false};
            std::unique_lock lock{lock_};
            own_id_ = std::this_thread::get_id();
            next_ += count;
            finished_ += count;
            if (next_ > queue_.size() / 2) {
                std::copy(queue_.begin() + next_, queue_.end(), queue_.begin());
                queue_.truncate(queue_.size() - std::exchange(next_, 0));
            }
            changed_.notify_all();
            if (queue_.empty()) {
                queue_.reset();
            }
            changed_.wait(lock, [&] { return next_ < queue_.size() || ending_; });
            count = std::min(batch.size(), queue_.size() - next_);
            std::copy_n(queue_.begin() + next_, count, batch.begin());
        }
        if (count == 0) {
            break;
        }
        for (const Object object : std::span{batch}.first(count)) {
            object.layout().info->destroy(pointer_to(object.address()));
        }
    }
    Attachments::detach(self);
}

} // namespace tenure::detail
