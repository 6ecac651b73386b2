#include "monitors/lock_entries.hpp"

#include "monitors/lock_owner.hpp"
#include "monitors/lock_stack.hpp"
#include "os/thread.hpp"

#include <tenure/detail/locking.hpp>
#include <tenure/detail/stack_pin.hpp>

#include <algorithm>

namespace tenure::detail {
namespace {

RootSlot*& entry_slot(std::size_t index) { return LockOwner::own()->slots[index]; }

Address address_in(LockEntry entry) { return entry & ~lock_kind_mask; }

std::size_t index_of_entry(const LockEntry& entry) {
    const Address offset = address_of(&entry) - address_of(thread_block.locks.entries);
    if (offset >= sizeof thread_block.locks.entries) {
        LockStack::report_wrong_thread();
    }
    return offset / sizeof entry;
}

// The thread has not checked in since it opened the path, so its colours are those with which it
// could have made these Roots just before a collector asked for it.
void settle_entries() noexcept {
    InlineLocks& locks = thread_block.locks;
    LockOwner& owner = *LockOwner::own();
    const LockOwner::Guard guard{owner};
    owner.handshake();
    for (std::size_t index = 0; index < InlineLocks::capacity; ++index) {
        // For a biased lock only the handshake's record counts. The thread may have cleared the
        // entry since, or written it too late to get the lock.
        const LockEntry entry = locks.entries[index];
        const bool is_thin = (entry & lock_kind_mask) != biased_lock;
        const Address object = is_thin ? address_in(entry) : owner.take_recorded(index);
        if (object != 0) {
            RootSlot& slot = *entry_slot(index);
            const ColouredWord word{object, Mutator::current()->masks.good};
            RootPage::of(&slot).point(slot, word, RootTable::parity_of(word));
            write_entry(locks.entries[index], settled_lock);
        }
    }
    locks.heap_words = 0;
    locks.settle = nullptr;
}

void settle_unless_settled() {
    const Uninterrupted scope;
    if (thread_block.locks.settle != nullptr) {
        settle_entries();
    }
}

// A thread that ends inside a Synchronized keeps its key, or the next would inherit the lock.
void give_back_lock_owner(void* /*unused*/) {
    LockEntries::drop_spares();
    const auto is_unused = [](LockEntry entry) { return entry == 0; };
    if (LockOwner::own() != nullptr && LockStack::is_empty() &&
        std::ranges::all_of(thread_block.locks.entries, is_unused)) {
        LockOwner::give_back();
    }
}

__attribute__((init_priority(101))) constinit os::ThreadExitHook give_back_owner_at_exit{
    give_back_lock_owner};

/// A slot can be had only by pointing it, which is what `object` is for.
void provide_entry_slots(const RootTable& roots, Object object) {
    for (std::size_t index = 0; index < InlineLocks::capacity; ++index) {
        RootSlot*& slot = entry_slot(index);
        if (thread_block.locks.entries[index] == 0 &&
            (slot == nullptr || &RootTable::of(slot) != &roots)) {
            slot = assign_root(slot, pointer_to(object.address()));
            store_slot(&slot->word, ColouredWord{null_word});
        }
    }
}

} // namespace

bool LockEntries::open(const HeapCore& core, Object object) {
    InlineLocks& locks = thread_block.locks;
    if (!Width<Word>::may_overwrite(null_word)) {
        return false;
    }
    if (read_field(locks.key) != InlineLocks::closed) {
        return true;
    }
    if (LockOwner::own() == nullptr) {
        give_back_owner_at_exit.enable();
        LockOwner::claim();
    }
    settle_unless_settled();
    provide_entry_slots(*core.roots, object);

    const Uninterrupted scope;
    // Tested again, since the thread may have been left dozing, or frozen for a fork.
    if (!Width<Word>::may_overwrite(null_word)) {
        return false;
    }
    const Span heap = core.memory.regions.span();
    locks.minus_first_object = 0 - (heap.start + word_bytes);
    locks.heap_words = heap.size() / word_bytes - 1;
    locks.biased_groups = core.biased_types ? core.biased_types->flags() : nullptr;
    locks.settle = settle_entries;
    const LockOwner::Guard guard{*LockOwner::own()};
    LockOwner::own()->open(locks);
    return true;
}

LockHold LockEntries::try_reenter(Object object) {
    const Uninterrupted scope;
    const std::uint64_t key = read_field(thread_block.locks.key);
    const LockEntry reentered = object.address() + reentered_lock;
    for (LockEntry& outer : thread_block.locks.entries) {
        if (outer == object.address() + thin_lock || outer == reentered) {
            LockEntry* const inner = key == InlineLocks::closed ? nullptr : unused_entry();
            if (inner != nullptr) {
                write_entry(outer, reentered);
                write_entry(*inner, reentered);
            }
            return {inner, key};
        }
    }
    return {};
}

bool LockEntries::try_leave(LockEntry& entry) {
    const Uninterrupted scope;
    auto& entries = thread_block.locks.entries;
    const LockEntry left = entries[index_of_entry(entry)];
    if ((left & lock_kind_mask) != reentered_lock) {
        return false;
    }
    write_entry(entry, 0);
    if (std::ranges::count(entries, left) == 1) {
        write_entry(*std::ranges::find(entries, left), address_in(left) + thin_lock);
    }
    return true;
}

void* LockEntries::remove(LockEntry& entry) {
    settle_unless_settled();
    RootSlot* const slot = entry_slot(index_of_entry(entry));
    void* const object = load_root(slot);
    const StackPin pin{object};
    store_slot(&slot->word, ColouredWord{null_word});
    write_entry(entry, 0);
    return object;
}

bool LockEntries::is_of(const RootTable& roots, const LockEntry& entry) {
    return &RootTable::of(entry_slot(index_of_entry(entry))) == &roots;
}

bool LockEntries::settle_if_held(const RootTable& roots, Object object) {
    for (std::size_t index = 0; index < InlineLocks::capacity; ++index) {
        const LockEntry entry = read_field(thread_block.locks.entries[index]);
        if (address_in(entry) == object.address()) {
            settle_unless_settled();
            return true;
        }
        if (entry == settled_lock && &RootTable::of(entry_slot(index)) == &roots &&
            address_of(load_root(entry_slot(index))) == object.address()) {
            return true;
        }
    }
    return false;
}

void* LockEntries::object_of(const LockEntry& entry) {
    const LockEntry seen = read_field(entry);
    return seen == settled_lock ? load_root(entry_slot(index_of_entry(entry)))
                                : pointer_to(address_in(seen));
}

void LockEntries::drop_spares() noexcept {
    if (LockOwner::own() == nullptr) {
        return;
    }
    settle_unless_settled();
    for (std::size_t index = 0; index < InlineLocks::capacity; ++index) {
        if (thread_block.locks.entries[index] == 0 && entry_slot(index) != nullptr) {
            release_root(std::exchange(entry_slot(index), nullptr));
        }
    }
}

} // namespace tenure::detail
