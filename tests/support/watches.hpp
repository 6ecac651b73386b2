#pragma once

#include "support/objects.hpp"

#include <deque>
#include <memory>

namespace tenure::test {

/// Every way to observe an object without keeping it alive. Its shadow holds it while it should
/// live.
struct Watch {
    using SideData = WeakMap<Ref<void>, Ref<void>>;

    /// Throws GraphMismatch unless all of them say that `object` lives.
    void expect_alive(void* object) const;

    Root<Weak<void>> weak;
    Root<Soft<void>> soft; ///< dropped once it might be all that keeps the object
    Root<Phantom<void>> phantom;
    Root<SideData> side_data;
    std::size_t hash = 0;
    std::shared_ptr<std::atomic<int>> finalized; ///< null if it has no finalizer
};

/// One mutator's watches. Between calls it holds only Roots. The calls throw GraphMismatch.
class Watches {
public:
    std::shared_ptr<Watch> add(void* object, bool with_finalizer);

    /// Reads a weak reference whose object may be dying: the result is null, or that object.
    void race(std::size_t choice) const;

    /// Collects, and expects every object whose shadow is gone to be cleared, finalized and queued.
    /// No other thread uses the heap. It invalidates plain pointers.
    void expect_dead_are_gone(Heap& heap);

private:
    void drain_queue();

    Root<ReferenceQueue> queue_;
    Root<Watch::SideData> side_data_;
    std::deque<std::shared_ptr<Watch>> watches_;
};

} // namespace tenure::test
