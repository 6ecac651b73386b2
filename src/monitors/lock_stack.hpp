#pragma once

#include "object/slot.hpp"
#include "os/fatal.hpp"
#include "roots/root_table.hpp"

namespace tenure::detail {

/// A monitor that a thread holds. The object is in a Root's slot, so collectors can move it.
struct HeldLock {
    [[nodiscard]] void* object() const { return load_root(slot); }

    RootSlot* slot = nullptr;
    std::size_t depth = 0; ///< how many Synchronized scopes share it
    HeldLock* next = nullptr;
};

/// The monitors that the calling thread holds, in all heaps, latest first. A header says only that
/// its object is locked; this says by whom. Entries and their slots are reused.
class LockStack {
public:
    /// `roots` belongs to the heap that the thread is attached to.
    static HeldLock* find(const RootTable& roots, const void* object);

    /// Throws std::bad_alloc.
    static HeldLock& push(const RootTable& roots, const void* object) {
        if (spare == nullptr) [[unlikely]] {
            add_spare();
        }
        HeldLock& lock = *spare;
        if (!try_reuse(lock.slot, roots, object)) [[unlikely]] {
            lock.slot = assign_root(lock.slot, object);
        }
        lock.depth = 1;
        spare = std::exchange(lock.next, held);
        held = &lock;
        return lock;
    }

    static void remove(HeldLock& lock) {
        // It is the first, unless the scopes are in something like a std::optional.
        HeldLock** link = &held;
        for (; *link != &lock; link = &(*link)->next) {
            if (*link == nullptr) {
                fatal("a tenure::Synchronized ended on a thread other than the one that made it");
            }
        }
        store_slot(&lock.slot->word, null_word);
        *link = std::exchange(lock.next, spare);
        spare = &lock;
    }

    /// For when the thread leaves a heap, whose table of Roots a spare slot would keep.
    static void drop_spares() noexcept;

private:
    /// What assign_root() does when the slot is of this heap and no collector wants the thread.
    static bool try_reuse(RootSlot* slot, const RootTable& roots, const void* object) {
        if (slot == nullptr || &RootTable::of(slot) != &roots) {
            return false;
        }
        const Uninterrupted scope;
        const Word word = with_good_colour(object);
        if ((word & read_field(thread_block.store_bad)) != 0) {
            return false;
        }
        store_slot(&slot->word, word);
        return true;
    }

    static void add_spare();

    // Without destructors, so that those of the program's own thread_locals can still lock.
    static constinit inline thread_local HeldLock* held __attribute__((tls_model("initial-exec"))) =
        nullptr;
    static constinit inline thread_local HeldLock* spare
        __attribute__((tls_model("initial-exec"))) = nullptr;
};

} // namespace tenure::detail
