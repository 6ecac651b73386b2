#include "collectors/concurrent/concurrent_collector.hpp"

namespace tenure::detail {
namespace {

/// A smaller hole is not worth taking the space's lock for, in the middle of a barrier.
constexpr std::size_t least_hole = kib;

/// Relocation can do without, by compacting in place, but is much faster with a few free regions.
std::size_t relocation_reserve(const Config& config) {
    const std::size_t wanted = (2 + 2 * std::size_t{config.conc_gc_threads}) * config.region_bytes;
    return std::min(wanted, align_down(config.max_heap_bytes / 16, config.region_bytes));
}

} // namespace

ConcurrentCollector::ConcurrentCollector(HeapCore& heap)
    : GarbageCollector{heap}, pauseless_{config.collector == Collector::c4},
      reserve_bytes_{relocation_reserve(config)}, edens_{Space{memory, RegionKind::eden},
                                                         Space{memory, RegionKind::eden}},
      fixed_{Space{memory, RegionKind::fixed}, Space{memory, RegionKind::fixed}},
      survivor_space_{memory, RegionKind::survivor},
      old_space_{memory, RegionKind::old, least_hole}, young_{core.weak_parts(),
                                                              {survivor_space_, old_space_},
                                                              Event::Generation::young},
      old_{core.weak_parts(), {survivor_space_, old_space_}, Event::Generation::old},
      director_{config, reserve_bytes_, Clock::now()}, trigger_bytes_{director_.trigger_bytes()} {
    threads.set_masks(Epochs{}.masks(pauseless_));
    eden_bytes_ = config.max_heap_bytes / 4;
    try {
        old_thread_.start();
        director_thread_.start();
    } catch (...) {
        shut_down();
        throw;
    }
}

ConcurrentCollector::~ConcurrentCollector() { shut_down(); }

Space& ConcurrentCollector::space_for(HeapThread& thread, RegionKind kind) {
    const Epochs view{thread.masks};
    return kind == RegionKind::eden ? edens_[view.parity(colour::young_mark)]
                                    : fixed_[view.parity(colour::old_mark)];
}

CardTable& ConcurrentCollector::cards_for(const HeapThread& thread) {
    return memory.cards[Epochs{thread.masks}.parity(colour::young_mark)];
}

Span ConcurrentCollector::take(Space& space, std::size_t least, std::size_t wanted) {
    const Span taken = space.take(least, wanted, reserve_bytes_ + claimed_bytes_);
    after_taking();
    return taken;
}

Object ConcurrentCollector::take_humongous(HeapThread& thread, std::size_t bytes) {
    const std::uint32_t birth = humongous_births_[Epochs{thread.masks}.parity(colour::old_mark)];
    const Object object =
        memory.regions.take_humongous(bytes, birth, reserve_bytes_ + claimed_bytes_);
    after_taking();
    return object;
}

Address ConcurrentCollector::heal(HeapThread& thread, Slot slot, Word word) {
    const Epochs view{thread.masks};
    const Address target = healer_.resolve(word, view, thread.barrier);
    healer_.repair(slot, word, target, target != 0 && healer_.is_young_object(target), view);
    return target;
}

Address ConcurrentCollector::before_store(HeapThread& thread, Slot slot, Word word) {
    if (is_old(memory.regions.kind_at(slot.address()))) {
        cards_for(thread).add(slot);
    }
    const Epochs view{thread.masks};
    return view.stale_bits(word) == 0 ? target_of(word)
                                      : healer_.resolve(word, view, thread.barrier);
}

Address ConcurrentCollector::current_address(Word word) const {
    const Forwarding* const table = healer_.table_for(word, epochs_).first;
    const Address target = target_of(word);
    // The verifier also passes words that only look like references.
    return table != nullptr && table->live_object_at(target) == Object{target}
               ? table->entry(target).load()
               : target;
}

} // namespace tenure::detail
