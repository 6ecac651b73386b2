#pragma once

#include "collectors/concurrent/coloured_heap.hpp"

namespace tenure::detail {

/// Takes all threads from one phase of a cycle to the next: ZGC in a pause, and C4 in a handshake.
/// That, and the mask of the load barrier, is all that tells the two apart. C4 too pauses to
/// read the stacks, once the program uses scanned native memory.
///
/// The caller holds the young lock.
class PhaseChanges {
public:
    enum class Style { pauses, handshakes };

    struct Change {
        const Cycle& cycle;
        Generation& generation;
        Activity pause;         ///< what ZGC logs it as
        Word flipped_pairs = 0; ///< of colour bits
    };

    PhaseChanges(ColouredHeap& heap, Style style);

    [[nodiscard]] bool is_pauseless() const { return pauseless_; }

    /// Has `checkpoint` run for each thread, which then adopts the new colours.
    void change(const Change& change, Checkpoint& checkpoint);

    /// The same, and replaces stacks() with the words of all threads and sleeping fibers. If
    /// it `starts_marking`, each thread also gives up its TLABs, so that their regions can be
    /// walked. If not, objects are about to move, and the pending captures count as stack words.
    void change_and_read_stacks(const Change& change, bool starts_marking);

    [[nodiscard]] const StackWords& stacks() const { return stacks_; }

private:
    class ReportStack;

    void read_native_memory(const Change& change);

    ColouredHeap& heap_;
    const bool pauseless_;
    Lanes<MappedVector<Address>> reported_; ///< so that no checkpoint waits for another
    StackWords stacks_;
};

} // namespace tenure::detail
