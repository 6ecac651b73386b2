#include "collectors/concurrent/weak_cells.hpp"

namespace tenure::detail {
namespace {

ColouredWord cell_word(Address target, bool young, Epochs epochs) {
    return ColouredWord{target, epochs.colour_for(young) & (present_bit | Epochs::remap_bits)};
}

} // namespace

Address WeakCells::heal_cell(Slot slot, ColouredWord word, Epochs epochs, CopyBuffers& copies) {
    const Address target = healer_.remap(word, epochs, copies);
    if (const ColouredWord healed = cell_word(target, healer_.is_young_object(target), epochs);
        healed != word) {
        replace_slot(slot, word, healed);
    }
    return target;
}

Address WeakCells::read(HeapThread& thread, Slot slot, ColouredWord word) {
    const Epochs view{thread.masks};
    const Address target = heal_cell(slot, word, view, thread.barrier.copies);
    const bool young = healer_.is_young_object(target);
    Generation& generation = young ? heap_.young : heap_.old;
    // In this order: the gate closes before the marking colour is cleared.
    if (generation.needs_marking(target, view)) {
        switch (generation.gate.ask_to_revive()) {
        case WeakGate::Verdict::revive:
            healer_.shade(target, young, view, thread.barrier);
            return target;
        case WeakGate::Verdict::wait:
            return Barriers::undecided;
        case WeakGate::Verdict::too_late:
            break;
        }
    }
    return generation.gate.is_closed() && generation.is_unmarked(target) ? 0 : target;
}

WeakTracer WeakCells::tracer_for(Generation& generation) {
    WeakTracer tracer;
    tracer.dead_target = [this, &generation](Slot slot) -> Address {
        const ColouredWord word = load_slot(slot);
        const bool young_cycle = &generation == &heap_.young;
        // An old cycle's own young marking has healed all that is older than the cycle.
        if (!word.has_target() || (!young_cycle && word.has_any(colour::young_remap))) {
            return 0;
        }
        CopyBuffers copies;
        const Address target = heal_cell(slot, word, heap_.epochs, copies);
        copies.retire();
        return healer_.is_young_object(target) == young_cycle && generation.is_unmarked(target)
                   ? target
                   : 0;
    };
    tracer.keep = [&generation](std::span<const Address> objects) {
        generation.marker.add(objects);
    };
    if (&generation == &heap_.young) {
        tracer.is_young = [](ColouredWord word) { return word.has_any(colour::young_remap); };
        // A pending cell holds its owner strongly. A running old marking may have visited the cell
        // before it became pending, so the owner is shaded here.
        tracer.on_pending = [this](ColouredWord word) {
            const Address owner = word.good_target();
            if (!healer_.is_young_object(owner) && heap_.old.needs_marking(owner, heap_.epochs)) {
                heap_.old.marker.offer({&owner, 1});
            }
        };
    }
    return tracer;
}

// Each handshake waits for the threads that may have read a word before it was cleared: first
// before finalization marks its target, then before the mark bits are cleared, and no longer
// show what is alive.
void WeakCells::conclude(Generation& generation, const WeakTracer& tracer,
                         const Callback<void()>& find_destructors) {
    const auto wait_for_readers = [&] {
        if (generation.weak.has_cells()) {
            heap_.core.threads.handshake([](Mutator& /*mutator*/) {});
        }
    };
    generation.weak.clear_weak(tracer);
    const unsigned traces =
        generation.weak.has_cells() && heap_.core.finalizers.is_started() ? 1 : 0;
    heap_.core.traces_of_the_dead += traces;
    wait_for_readers();
    generation.weak.finalize(tracer, find_destructors);
    heap_.core.traces_of_the_dead -= traces;
    generation.weak.finish(tracer);
    wait_for_readers();
    generation.gate.open();
}

} // namespace tenure::detail
