// What the fast paths do for the profiler. While that is off, it is one test of a flag.
#pragma once

#include "blocks/size_classes.hpp"

#include <array>
#include <atomic>

namespace tenure::detail::libgc {

/// Set before the first object is made, and never changed.
inline constinit bool is_sampling = false;

/// The bytes before this thread's next sample point. It has drawn none at first.
inline constinit thread_local std::int64_t bytes_before_sample
    __attribute__((tls_model("initial-exec"))) = 0;

/// Lets GC_free see without a lock that an object is no sample: a count for each hash.
class SampledSlots {
public:
    std::atomic<std::uint32_t>& count_for(Address object) {
        return counts_[object * 0x9E37'79B9'7F4A'7C15 >> (64 - hash_bits)];
    }

private:
    static constexpr unsigned hash_bits = 15;
    std::array<std::atomic<std::uint32_t>, std::size_t{1} << hash_bits> counts_{};
};

inline constinit SampledSlots* sampled_slots = nullptr; ///< set with is_sampling

/// The count has passed zero with `object`, which took `bytes` off it. Returns `object`.
__attribute__((cold)) void* reach_sample_point(void* object, std::size_t bytes);
__attribute__((cold)) void forget_sample(void* object);

/// For each new object, with the size that was asked for. Returns `object`.
__attribute__((always_inline)) inline void* counted(void* object, std::size_t bytes) {
    if (is_sampling) [[unlikely]] {
        const std::size_t rounded = (bytes | (blocks::granule_bytes - 1)) + 1;
        if ((bytes_before_sample -= static_cast<std::int64_t>(rounded)) < 0) [[unlikely]] {
            return reach_sample_point(object, rounded);
        }
    }
    return object;
}

__attribute__((always_inline)) inline void note_freeing(void* object) {
    if (is_sampling && sampled_slots->count_for(address_of(object)) != 0) [[unlikely]] {
        forget_sample(object);
    }
}

} // namespace tenure::detail::libgc
