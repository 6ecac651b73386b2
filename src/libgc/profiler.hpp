#pragma once

#include "libgc/heap_parts.hpp"
#include "libgc/sampling.hpp"
#include "profile/profile_files.hpp"

namespace tenure::detail::libgc {

class Collector;

/// The allocation profiler of the drop-in. It follows each sample with a disappearing link, and
/// takes an object's kind for its type. The caller has the heap's lock.
class Profiler {
public:
    /// Throws OptionError.
    Profiler(HeapParts& heap, Collector& collector);

    /// `weight` is the number of objects that it stands for. Throws std::bad_alloc.
    void record(const Place& object, CallStack& stack, double weight);

    /// For GC_free.
    void forget(Address object);

    /// Only what has survived a collection counts as alive.
    [[nodiscard]] AllocationProfile snapshot();

    [[nodiscard]] ProfileOutput& output() { return output_; }
    void write_on_out_of_memory(Shortage shortage);
    void write_at_exit();

private:
    struct Followed {
        Address link = 0;           ///< to the object, until a collection finds that dead
        std::size_t collection = 0; ///< how many had ended when it was made
        AllocationSites::Sample sample;
    };
    using FollowedObjects = std::unordered_map<Address, Followed>;

    FollowedObjects::iterator erase(FollowedObjects::iterator entry);
    void forget_the_dead();

    HeapParts& heap_;
    Collector& collector_;
    const Instant start_ = Clock::now();
    ProfileOutput output_;
    AllocationSites sites_;
    FollowedObjects followed_;
    std::size_t forget_at_ = 0; ///< the size of `followed_` at which its dead are next looked for
};

} // namespace tenure::detail::libgc
