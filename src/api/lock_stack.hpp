#pragma once

#include "spaces/root_table.hpp"

namespace tenure::detail {

/// A monitor that a thread holds. The object is in a Root's slot, so collectors can move it.
struct HeldLock {
    [[nodiscard]] void* object() const { return load_root(slot); }

    RootSlot* slot = nullptr;
    std::size_t depth = 0; ///< how many Synchronized scopes share it
    HeldLock* next = nullptr;
};

/// The monitors that the calling thread holds, in all heaps, latest first. A header says only that
/// its object is locked; this says by whom. Entries and their slots are reused until the thread
/// ends.
class LockStack {
public:
    /// `roots` belongs to the heap that the thread is attached to.
    static HeldLock* find(const RootTable& roots, const void* object);

    /// Throws std::bad_alloc.
    static HeldLock& push(const void* object);
    static void remove(HeldLock& lock);

private:
    static void add_spare();

    // Without destructors, so that those of the program's own thread_locals can still lock.
    static constinit inline thread_local HeldLock* held __attribute__((tls_model("initial-exec"))) =
        nullptr;
    static constinit inline thread_local HeldLock* spare
        __attribute__((tls_model("initial-exec"))) = nullptr;
};

} // namespace tenure::detail
