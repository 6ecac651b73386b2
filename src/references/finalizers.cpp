#include "references/finalizers.hpp"

#include "os/thread.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {

Finalizers::~Finalizers() {
    shut_down();
    memory_.cells.for_each([](const Cell& cell) {
        if (cell.kind == Cell::Kind::finalizer || cell.kind == Cell::Kind::finalizing) {
            delete FinalizerAction::of(cell);
        }
    });
}

void Finalizers::admit_one() {
    if (!started_) {
        if (has_thread_) {
            const Suspension suspension;
            thread_.start();
        }
        started_ = true;
    }
    // With a backlog, each new object waits for two old ones.
    constexpr std::uint64_t tolerated = 1024;
    const std::uint64_t finished = finished_;
    if (released_ - finished <= tolerated || !has_thread_ || Clock::now() < waits_resume_.load()) {
        return;
    }
    raise_to(quota_, minus_or_zero(finished, tolerated / 4));
    if (const std::uint64_t quota = quota_ += 2; quota > finished) {
        const Suspension suspension;
        wait_for(std::min(quota, finished + tolerated / 4), true);
    }
}

void Finalizers::shut_down() {
    {
        const std::lock_guard lock{lock_};
        ending_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void Finalizers::prepare_fork(ForkPlan& plan) {
    plan.hold(lock_);
    plan.renew(changed_);
    plan.restart(thread_);
    plan.in_child([this] {
        if (!is_runner()) {
            forget_runner();
        }
    });
}

// The task that it was in the middle of counts as done: none may run twice.
void Finalizers::forget_runner() {
    runner_ = std::thread::id{};
    if (Cell* const cell = running_cell_.exchange(nullptr)) {
        CellTable::drop(cell);
    }
    next_ += begun_ - finished_;
    finished_ = begun_.load();
}

std::size_t Finalizers::discover(WorkerPool& workers, Marker* marker,
                                 const std::function<bool(std::size_t)>& wanted) {
    std::size_t bytes = 0;
    const auto search = [&](std::size_t region) {
        const RegionKind kind = memory_.regions.kind(region);
        if ((kind != RegionKind::fixed && kind != RegionKind::humongous) || !wanted(region)) {
            return;
        }
        memory_.for_each_object(region, [&](Object object) {
            if (object.header().is_finalizable() &&
                (marker == nullptr || !memory_.marks.is_marked(object.address()))) {
                object.clear_flag(Header::finalizable_bit);
                const std::lock_guard lock{discovery_lock_};
                discovered_.push_back({object});
                bytes += object.size();
                if (marker != nullptr) {
                    marker->add(object);
                }
            }
        });
    };
    if (started_) {
        workers.for_each_index(memory_.regions.high_water(), search);
    }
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

void Finalizers::add(std::span<Cell* const> cells) {
    if (cells.empty()) {
        return;
    }
    const std::lock_guard lock{lock_};
    for (Cell* const cell : cells) {
        queue_.push_back({{}, cell});
    }
    released_ += cells.size();
    changed_.notify_all();
}

void Finalizers::wait_for(std::uint64_t finished, bool impatient) {
    std::unique_lock lock{lock_};
    if (is_runner() || !thread_.is_running()) {
        return;
    }
    for (std::uint64_t begun = begun_; !changed_.wait_for(lock, std::chrono::seconds{1},
                                                          [&] { return finished_ >= finished; });) {
        if (std::exchange(begun, begun_) == begun_ && impatient) {
            waits_resume_ = Clock::now() + std::chrono::seconds{10};
            return;
        }
    }
}

void Finalizers::drain() {
    if (thread_.is_running()) {
        wait_for(released_, false);
        return;
    }
    {
        std::unique_lock lock{lock_};
        if (is_runner()) {
            return;
        }
        changed_.wait(lock, [&] { return runner_.load() == std::thread::id{}; });
        runner_ = std::this_thread::get_id();
    }
    run_tasks(false);
}

void Finalizers::run(const Task& task) {
    ++begun_;
    if (task.object) {
        task.object.layout().info->destroy(pointer_to(task.object.address()));
        return;
    }
    running_cell_ = task.cell;
    const std::unique_ptr<FinalizerAction> action{FinalizerAction::of(*task.cell)};
    action->run(*task.cell);
    // No collection may reuse the cell between these two.
    const Uninterrupted scope;
    CellTable::drop(task.cell);
    running_cell_ = nullptr;
}

void Finalizers::run_tasks(bool until_shut_down) {
    Mutator& self = Attachments::attach(threads_);
    std::array<Task, 64> batch;
    for (std::size_t count = 0;;) {
        {
            // The thread's stack holds only queued objects, and stale words would keep finished
            // ones.
            const Suspension suspension{!until_shut_down};
            std::unique_lock lock{lock_};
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
            changed_.wait(lock,
                          [&] { return next_ < queue_.size() || ending_ || !until_shut_down; });
            count = std::min(batch.size(), queue_.size() - next_);
            std::copy_n(queue_.begin() + next_, count, batch.begin());
            runner_ = count == 0 ? std::thread::id{} : std::this_thread::get_id();
        }
        if (count == 0) {
            break;
        }
        for (const Task& task : std::span{batch}.first(count)) {
            run(task);
        }
    }
    Attachments::detach(self);
}

} // namespace tenure::detail
