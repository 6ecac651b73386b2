#include "collectors/concurrent/phase_changes.hpp"

#include "heap/pause.hpp"
#include "os/rules.hpp"

namespace tenure::detail {

/// Only copies the words. Finding their objects is left until the threads have gone on.
class PhaseChanges::ReportStack final : public Checkpoint {
public:
    ReportStack(Lanes<MappedVector<Address>>& reported, bool retire_buffers)
        : reported_{reported}, retire_buffers_{retire_buffers} {}

    [[nodiscard]] bool needs_stacks() const override { return true; }

    void run(Mutator& mutator) noexcept override {
        if (retire_buffers_) {
            HeapThread::of(mutator).retire_buffers();
        }
        reported_.with_any([&](MappedVector<Address>& reported) {
            HeapThread::of(mutator).for_each_pinning(
                [&](std::span<const Address> words) { reported.append(words); });
        });
    }

private:
    Lanes<MappedVector<Address>>& reported_;
    const bool retire_buffers_;
};

PhaseChanges::PhaseChanges(ColouredHeap& heap, Style style)
    : heap_{heap}, pauseless_{style == Style::handshakes} {
    heap.core.threads.set_masks(Epochs{}.masks(pauseless_));
}

void PhaseChanges::change(const Change& change, Checkpoint& checkpoint) {
    TENURE_HOLDS(heap_.young.lock);
    Threads& threads = heap_.core.threads;
    const Epochs epochs = heap_.epochs.load().flipped(change.flipped_pairs);
    const Masks masks = epochs.masks(pauseless_);
    // Scanned native memory has no barrier, so it can be read only while no thread runs.
    const auto shake_hands = [&] { threads.handshake(checkpoint, masks); };
    if (pauseless_ && !checkpoint.needs_stacks()) {
        shake_hands();
    } else if (!pauseless_ || !ScannedMemory::run_if_unused(shake_hands)) {
        // With many threads, most are waiting. A handshake takes the signals to those, and the
        // checks of their sleep, out of the pause.
        constexpr unsigned many_threads = 16;
        if (threads.attached_count() >= many_threads && !ScannedMemory::is_in_use()) {
            threads.handshake([](Mutator& /*mutator*/) {});
            threads.trust_dozers_in_next_pause();
        }
        Pause pause{heap_.core, checkpoint.needs_stacks()};
        threads.for_each([&](Mutator& mutator) { checkpoint.run(mutator); });
        if (checkpoint.needs_stacks()) {
            read_native_memory(change);
        }
        threads.set_masks(masks);
        pause.record(change.cycle.id, change.pause, Cause::none, change.generation.kind);
    }
    heap_.epochs = epochs;
}

void PhaseChanges::read_native_memory(const Change& change) {
    NativeRoots& native = heap_.core.native_roots;
    native.add_young(stacks_, change.generation.workers);
    if ((change.flipped_pairs & (colour::old_mark | colour::old_remap)) != 0) {
        native.add_old(stacks_, change.generation.workers);
    }
}

void PhaseChanges::change_and_read_stacks(const Change& change, bool starts_marking) {
    SideStacks& side_stacks = heap_.core.threads.side_stacks;
    ReportStack checkpoint{reported_, starts_marking};
    stacks_.clear();
    side_stacks.begin_gathering();
    this->change(change, checkpoint);
    side_stacks.end_gathering([&](auto words) { stacks_.add(words); });
    reported_.for_each([&](MappedVector<Address>& words) {
        stacks_.add(words);
        words.clear();
    });
    if (!starts_marking) {
        heap_.core.captures.pin_with(stacks_);
    }
    stacks_.sort(heap_.memory.regions.span(), change.generation.workers);
}

} // namespace tenure::detail
