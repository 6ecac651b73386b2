#include "collectors/concurrent/concurrent_collector.hpp"

#include "collectors/housekeeping.hpp"
#include "collectors/registry.hpp"

namespace tenure::detail {

ConcurrentCollector::ConcurrentCollector(HeapCore& core, PhaseChanges::Style style)
    : heap_{core}, changes_{heap_, style}, demand_{core, ConcurrentAllocator::relocation_reserve(
                                                             core.config)} {}

void ConcurrentCollector::collect(Scope scope, Cause cause) {
    if (scope == Scope::young) {
        const std::lock_guard young{heap_.young.lock};
        cycles_.run_minor(cause);
        return;
    }
    const auto task = [&] {
        cycles_.run_complete_major(cause, cause == Cause::last_metadata);
        if (heap_.core.config.z_uncommit && gives_back_memory(cause)) {
            // Forwarding tables stay until a marking has healed every reference that needs them.
            if (heap_.old.relocator.set.table_bytes() >
                heap_.memory.regions.usage().old / 16 + mib) {
                cycles_.run_complete_major(cause, false);
            }
            const std::lock_guard young{heap_.young.lock};
            release_free_memory(heap_.core, {&heap_.current_eden(), &heap_.old_space,
                                             &heap_.current_nursery(), &heap_.current_fixed()});
        }
    };
    scheduler_.run_on_old_thread(std::ref(task));
}

void ConcurrentCollector::inspect(const Callback<void()>& action) {
    {
        const std::lock_guard old{heap_.old.lock};
        const std::lock_guard young{heap_.young.lock};
        cycles_.inspect(action);
    }
    waits_.wake();
}

// A cycle cannot be taken back once it has flipped a colour, so a fork waits for its end.
void ConcurrentCollector::hold_collections(ForkPlan& plan) {
    // A thread that ran out of memory may be waiting for the old lock to be free.
    plan.in_both([this] { waits_.wake(); });
    plan.hold(heap_.old.lock);
    plan.hold(heap_.young.lock);
    demand_.prepare_fork(plan);
    plan.in_child([this] { waits_.forget(); });
    scheduler_.prepare_fork(plan);
}

Address ConcurrentCollector::current_address(ColouredWord word) const {
    const Forwarding* const table = heap_.healer.table_for(word, heap_.epochs).first;
    const StaleAddress target = word.stale_target();
    // The verifier also passes words that only look like references.
    return table != nullptr && table->live_object_at(target.key()) == Object{target.key()}
               ? table->settled_address(target.key())
               : target.unmoved();
}

std::unique_ptr<CollectorPolicy> make_zgc_policy(HeapCore& core) {
    return std::make_unique<ConcurrentCollector>(core, PhaseChanges::Style::pauses);
}

std::unique_ptr<CollectorPolicy> make_c4_policy(HeapCore& core) {
    return std::make_unique<ConcurrentCollector>(core, PhaseChanges::Style::handshakes);
}

} // namespace tenure::detail
