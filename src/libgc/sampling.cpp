#include "libgc/sampling.hpp"

#include "libgc/allocation.hpp"
#include "libgc/runtime.hpp"
#include "os/own_stack.hpp"
#include "os/random.hpp"
#include "profile/sample_distances.hpp"

namespace tenure::detail::libgc {

namespace {

constinit thread_local std::optional<SampleDistances> own_distances
    __attribute__((tls_model("initial-exec")));

void record_sample(void* object, double weight) {
    const int callers_errno = errno;
    // Before the heap's lock, since an unwinder may take the loader's.
    CallStack stack{own_thread != nullptr ? os::own_stack(address_of(&object)) : Span{}};
    try {
        Locked {
            } -> profiler->record(locate(object), stack, weight);
    } catch (const std::bad_alloc&) {
        warn_client("no memory for a sample: the heap profile's figures are too low");
    }
    errno = callers_errno;
}

} // namespace

void* reach_sample_point(void* object, std::size_t bytes) {
    const std::size_t interval = Runtime::get().heap.config.heap_profile_interval;
    const auto draw = [&] { return static_cast<std::int64_t>(own_distances->next(interval)); };
    if (!own_distances) {
        own_distances.emplace(os::random_word());
        if ((bytes_before_sample += draw()) >= 0) {
            return object;
        }
    }
    bytes_before_sample = draw();
    record_sample(object, SampleDistances::weight(bytes, interval));
    return object;
}

void forget_sample(void* object) {
    Locked { } -> profiler->forget(address_of(object)); }

} // namespace tenure::detail::libgc
