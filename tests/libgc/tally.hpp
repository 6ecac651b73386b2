#pragma once

#include "support.hpp"

#include <atomic>

namespace tenure::test {

using Registration = decltype(&GC_register_finalizer);

/// Counts the finalizers that have run.
class Tally {
public:
    void** finalizable(Registration registration = GC_register_finalizer) {
        void** const object = new_words(2);
        registration(object, add_one, &count_, nullptr, nullptr);
        return object;
    }

    [[nodiscard]] std::size_t count() const { return count_; }

    [[nodiscard]] testing::AssertionResult has_nearly_all() const {
        return testing::AssertionResult{count_ >= many - few && count_ <= many}
               << count_ << " of " << many << " were finalized";
    }

private:
    using Count = std::atomic<std::size_t>;

    static void add_one(void*, void* count) { ++*static_cast<Count*>(count); }

    // An object that a stale word keeps is finalized after its test has ended.
    static inline std::deque<Count>& lasting_counts_ = *new std::deque<Count>;
    Count& count_ = lasting_counts_.emplace_back();
};

/// While this lives, finalizers wait for GC_invoke_finalizers.
class OnDemand {
public:
    OnDemand() { GC_set_finalize_on_demand(1); }
    OnDemand(const OnDemand&) = delete;
    OnDemand& operator=(const OnDemand&) = delete;
    ~OnDemand() { GC_set_finalize_on_demand(0); }
};

/// Keeps automatic collections away while a test builds what one collection is to find.
template <class Build>
void build_many(Build build) {
    GC_disable();
    for (std::size_t index = 0; index < many; ++index) {
        build(index);
    }
    GC_enable();
}

/// Makes exactly one collection, and runs its finalizers only when no other can start.
inline void collect_once() {
    const OnDemand on_demand;
    collect();
    GC_disable();
    GC_invoke_finalizers();
    GC_enable();
}

} // namespace tenure::test
