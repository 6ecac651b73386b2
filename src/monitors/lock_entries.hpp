#pragma once

#include "heap/heap_core.hpp"

namespace tenure::detail {

/// The library's side of the calling thread's inline lock entries.
///
/// An entry holds a plain address, which no collector sees. That is safe because none acts on what
/// a thread holds until the thread checks in, and before it does, it *settles* its entries: it
/// makes each header show the lock, and moves each address into a Root slot. So a locked object
/// stays alive and can move, but only a lock that is held across a check-in pays for that.
///
/// Settling closes the inline path, and may happen in the stop signal's handler. The next lock
/// opens the path again. A settled entry is released by the slow path.
class LockEntries {
public:
    /// Opens the inline path for `core`, the thread's heap, in which `object` is pinned. Fails
    /// while the thread's stores must take their slow path. Throws std::bad_alloc.
    [[nodiscard]] static bool open(const HeapCore& core, Object object);

    /// Takes another entry for a thin lock that has not been settled, or returns none.
    static LockHold try_reenter(Object object);

    /// The reverse. Returns false for any other kind of entry.
    [[nodiscard]] static bool try_leave(LockEntry& entry);

    /// Frees `entry`. Returns its object, or null if the header did not show that lock.
    static void* remove(LockEntry& entry);

    /// Whether `entry` was taken in the heap that has `roots`.
    [[nodiscard]] static bool is_of(const RootTable& roots, const LockEntry& entry);

    /// Whether an entry has `object`, which is pinned. If one does, it is settled, so that its
    /// release looks for the thread's other locks on the object.
    [[nodiscard]] static bool settle_if_held(const RootTable& roots, Object object);

    static void* object_of(const LockEntry& entry);

    /// For when the thread leaves a heap, whose table of Roots a spare slot would keep.
    static void drop_spares() noexcept;
};

} // namespace tenure::detail
