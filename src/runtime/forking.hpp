#pragma once

#include "os/rules.hpp"

namespace tenure::detail {

class HeapState;

/// The heaps that a fork() must bring to rest, and hand to the child whole.
class ForkableHeaps {
public:
    /// A fork waits while it is held. The holder is not a running mutator.
    static constinit inline CheckedMutex lock;

    // The caller holds the lock.
    static void add(HeapState& heap);
    static void remove(HeapState& heap);

    /// Set while this thread is in a listener, under locks that a fork would wait for.
    static constinit inline thread_local bool is_in_listener = false;
};

} // namespace tenure::detail
