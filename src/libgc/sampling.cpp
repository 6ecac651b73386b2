#include "libgc/sampling.hpp"

#include "libgc/allocation.hpp"
#include "libgc/runtime.hpp"
#include "os/own_stack.hpp"
#include "os/random.hpp"
#include "profile/sample_distances.hpp"

namespace tenure::detail::libgc {

namespace {

std::size_t sample_interval() { return Runtime::if_started()->heap.config.heap_profile_interval; }

/// One thread's way to its next sample point.
class SampleCountdown {
public:
    /// Passes objects, up to the first that has a point. Returns its index, or `count` if none has.
    std::size_t pass(std::size_t count, std::size_t object_bytes) {
        if (!distances_) [[unlikely]] {
            bytes_left_ = distances_.emplace(os::random_word()).next(sample_interval());
        }
        if (bytes_left_ >= count * object_bytes) [[likely]] {
            bytes_left_ -= count * object_bytes;
            return count;
        }
        return std::exchange(bytes_left_, distances_->next(sample_interval())) / object_bytes;
    }

private:
    std::optional<SampleDistances> distances_;
    std::size_t bytes_left_ = 0;
};

constinit thread_local SampleCountdown own_countdown __attribute__((tls_model("initial-exec")));

} // namespace

void pick_samples(FreeList& list, std::size_t count, std::size_t object_bytes) {
    void** link = &list.head;
    for (std::size_t index = 0; (index = own_countdown.pass(count, object_bytes)) < count;
         count -= index + 1) {
        for (std::size_t step = 0; step < index; ++step) {
            link = &FreeList::link(*link);
        }
        void* const picked = *link;
        *link = FreeList::flagged(picked);
        link = &FreeList::link(picked);
    }
}

void consider_sample(void* object) {
    if (own_countdown.pass(1, locate(object).bytes) == 0) {
        record_sample(object);
    }
}

void record_sample(void* object) {
    const int callers_errno = errno;
    // Before the heap's lock, since an unwinder may take the loader's.
    CallStack stack{own_thread != nullptr ? os::own_stack(address_of(&object)) : Span{}};
    const Place place = locate(object);
    try {
        const Locked runtime;
        runtime->profiler->record(place, stack,
                                  SampleDistances::weight(place.bytes, sample_interval()));
    } catch (const std::bad_alloc&) {
        warn_client("no memory for a sample: the heap profile's figures are too low");
    }
    errno = callers_errno;
}

void forget_sample(void* object) {
    if (sampled_slots->count_for(address_of(object)) != 0) {
        const Locked runtime;
        runtime->profiler->forget(address_of(object));
    }
}

} // namespace tenure::detail::libgc
