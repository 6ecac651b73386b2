// How the drop-in picks objects for the profiler.
//
// An object that goes through a free list is picked as it is put there, and the link to it is
// flagged. That sends the allocation which gets it to the slow path, so the fast one counts
// nothing.
#pragma once

#include "libgc/free_lists.hpp"

#include <array>
#include <atomic>

namespace tenure::detail::libgc {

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

/// Null unless the profiler is on. It is set before the first object is made.
inline constinit SampledSlots* sampled_slots = nullptr;

inline bool is_sampling() { return sampled_slots != nullptr; }

// The rest is for while it is on.

/// For the first `count` objects of a list, which have just been put there.
void pick_samples(FreeList& list, std::size_t count, std::size_t object_bytes);

/// For a new object that has come from no list: records it, if it is picked.
void consider_sample(void* object);

/// For a new object that has been picked.
void record_sample(void* object);

/// Before an object is freed.
void forget_sample(void* object);

} // namespace tenure::detail::libgc
