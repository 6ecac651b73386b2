#pragma once

#include "object/object.hpp"
#include "os/fatal.hpp"
#include "roots/root_table.hpp"

#include <utility>
#include <vector>

namespace tenure::detail {

/// A monitor that a thread holds. The object is in a Root's slot, so collectors can move it.
struct HeldLock {
    static HeldLock& around(const LockEntry* entry) {
        return *pointer_to<HeldLock>(address_of(entry));
    }
    [[nodiscard]] void* object() const { return load_root(slot); }

    LockEntry entry = listed_lock; ///< what a Synchronized points to; it comes first
    RootSlot* slot = nullptr;
    std::size_t depth = 0;      ///< how many Synchronized scopes share it
    HeldLock* next = nullptr;   ///< in the short list, a chain of the index, or the spares
    std::uint32_t identity = 0; ///< the object's, while the lock is in the index; otherwise 0
};

/// A hash table of held locks. Its key is the object's identity, which unlike its address is fixed.
class LockIndex {
public:
    [[nodiscard]] bool empty() const { return count_ == 0; }

    /// The list that a lock with this identity is in, if it is in any.
    HeldLock*& chain_for(std::uint32_t identity);

    /// Makes room for one add(). Throws std::bad_alloc.
    void reserve();
    void add(HeldLock& lock);
    void note_removal() { --count_; }

private:
    std::vector<HeldLock*> chains_ = std::vector<HeldLock*>(16); ///< a power of two of them
    std::size_t count_ = 0;
};

/// The monitors that the calling thread holds, in all heaps, and could not lock inline. A header
/// says only that its object is locked; this says by whom. Records and their slots are reused.
///
/// The first few locks are in a short list, and any more in a LockIndex, so each operation takes
/// constant time.
class LockStack {
public:
    /// `roots` belongs to the heap that the thread is attached to. `object` is pinned.
    static HeldLock* find(const RootTable& roots, Object object);

    /// Throws std::bad_alloc.
    static HeldLock& push(const RootTable& roots, Object object) {
        if (spare == nullptr || listed_count == most_listed) [[unlikely]] {
            make_room();
        }
        HeldLock& lock = *spare;
        if (!try_reuse(lock.slot, roots, object)) [[unlikely]] {
            lock.slot = assign_root(lock.slot, pointer_to(object.address()));
        }
        lock.depth = 1;
        spare = lock.next;
        if (listed_count == most_listed) [[unlikely]] {
            add_to_index(lock, object);
        } else {
            lock.next = std::exchange(listed, &lock);
            ++listed_count;
        }
        return lock;
    }

    static void remove(HeldLock& lock) {
        if (lock.identity == 0) [[likely]] {
            unlink(lock, listed);
            --listed_count;
        } else {
            remove_from_index(lock);
        }
        store_slot(&lock.slot->word, ColouredWord{null_word});
        lock.next = std::exchange(spare, &lock);
    }

    /// For when the thread leaves a heap, whose table of Roots a spare slot would keep.
    static void drop_spares() noexcept;

    static bool is_empty() { return listed == nullptr && (index == nullptr || index->empty()); }

    [[noreturn]] static void report_wrong_thread() {
        fatal("a tenure::Synchronized ended on a thread other than the one that made it");
    }

private:
    static constexpr unsigned most_listed = 8;

    /// What assign_root() does when the slot is of this heap and no collector wants the thread.
    static bool try_reuse(RootSlot* slot, const RootTable& roots, Object object) {
        if (slot == nullptr || &RootTable::of(slot) != &roots) {
            return false;
        }
        const Uninterrupted scope;
        const ColouredWord word{with_good_colour(pointer_to(object.address()))};
        if (!Width<Word>::may_overwrite(word.bits())) {
            return false;
        }
        RootPage::of(slot).point(*slot, word, RootTable::parity_of(word));
        return true;
    }

    static void unlink(const HeldLock& lock, HeldLock*& list) {
        HeldLock** link = &list;
        for (; *link != &lock; link = &(*link)->next) {
            if (*link == nullptr) {
                report_wrong_thread();
            }
        }
        *link = lock.next;
    }

    static void make_room();
    static void add_to_index(HeldLock& lock, Object object);
    static void remove_from_index(HeldLock& lock);

    // Without destructors, so that those of the program's own thread_locals can still lock.
    static constinit inline thread_local HeldLock* listed
        __attribute__((tls_model("initial-exec"))) = nullptr;
    static constinit inline thread_local unsigned listed_count
        __attribute__((tls_model("initial-exec"))) = 0;
    static constinit inline thread_local LockIndex* index
        __attribute__((tls_model("initial-exec"))) = nullptr;
    static constinit inline thread_local HeldLock* spare
        __attribute__((tls_model("initial-exec"))) = nullptr;
};

} // namespace tenure::detail
