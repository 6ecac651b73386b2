#include "collectors/epsilon/epsilon_collector.hpp"

#include "collectors/registry.hpp"
#include "heap/pause.hpp"
#include "spaces/waste.hpp"

namespace tenure::detail {

Object EpsilonCollector::take_humongous(HeapThread& /*thread*/, std::size_t bytes) {
    constexpr std::uint32_t birth = 0; // no marking ever starts another epoch
    return core_.memory.regions.take_humongous(bytes, birth);
}

// A refusal does not prove that the heap is full: the room may be in other threads' TLABs, in a
// hole that one of them has in hand, or in pages that another space holds but does not use.
Outcome EpsilonCollector::make_room(const Request& request) {
    bool fits = false;
    inspect([&] {
        if (!has_room(request)) {
            release_all_waste(core_.memory.regions, {&eden_, &fixed_});
        }
        fits = has_room(request);
    });
    return fits ? Outcome::try_again : Outcome::heap_full;
}

bool EpsilonCollector::has_room(const Request& request) {
    return request.kind == RegionKind::humongous
               ? core_.memory.regions.fits_humongous(request.bytes)
               : space_of(request.kind).can_take(request.bytes);
}

void EpsilonCollector::inspect(const Callback<void()>& action) {
    const std::lock_guard turn{pause_lock_};
    const Pause pause{core_};
    core_.for_each_thread([](HeapThread& thread) { thread.retire_buffers(); });
    core_.captures.resolve_all(
        core_.memory, [](Object /*object*/) { return true; }, present_bit,
        core_.memory.remembered());
    action();
}

std::unique_ptr<CollectorPolicy> make_epsilon_policy(HeapCore& core) {
    return std::make_unique<EpsilonCollector>(core);
}

} // namespace tenure::detail
