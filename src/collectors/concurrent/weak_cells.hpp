#pragma once

#include "collectors/concurrent/coloured_heap.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// The cells of weak references under ZGC and C4: how the program reads them, and how a marking
/// decides them while the program runs.
///
/// The words of cells carry only remap colours: the mark bitmap says whether their targets live.
/// Each young marking heals those with a young colour, and each old marking the others.
class WeakCells {
public:
    explicit WeakCells(ColouredHeap& heap) : heap_{heap}, healer_{heap.healer} {}

    /// As Barriers::read_cell().
    Address read(HeapThread& thread, Slot slot, ColouredWord word);

    /// For one marking, which supplies `drain`. It is used under the young lock, so that the
    /// colours stand still.
    WeakTracer tracer_for(Generation& generation);

    /// Once the marking has ended: clears, finalizes and queues.
    void conclude(Generation& generation, const WeakTracer& tracer,
                  const Callback<void()>& find_destructors);

private:
    Address heal_cell(Slot slot, ColouredWord word, Epochs epochs, CopyBuffers& copies);

    ColouredHeap& heap_;
    const Healer& healer_;
};

} // namespace tenure::detail
