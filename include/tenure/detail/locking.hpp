#pragma once

#include <tenure/detail/object_start.hpp>
#include <tenure/detail/words.hpp>

#include <bit>

// The inline paths of Synchronized. src/monitors/bias.hpp describes the protocol.

// Macros, because Clang drops a hint that a function returns. The second lays the biased path out
// straight, without having the thin one compiled as cold code.
#define TENURE_RARELY(condition) __builtin_expect(condition, 0)
#define TENURE_MOSTLY(condition) __builtin_expect_with_probability(condition, 1, 0.7)

namespace tenure::detail {

TENURE_API LockHold lock_slow(const void* object);
TENURE_API void unlock_slow(LockEntry* entry) noexcept;

TENURE_INLINE std::uint64_t* header_at(std::uintptr_t object) noexcept {
    asm("" : "+r"(object)); // or the compiler would warn of an access outside the object
    return reinterpret_cast<std::uint64_t*>(object) - 1;
}

TENURE_INLINE void write_entry(LockEntry& entry, LockEntry value) noexcept {
    // Release pairs with the load in LockOwner::record_biased_locks(). It publishes what the thread
    // did under the locks that this entry has recorded.
    __atomic_store_n(&entry, value, __ATOMIC_RELEASE);
}

/// Writes an entry, and says whether a thread that revokes a bias is sure to see it. This is the
/// cheap side of a Dekker lock: only the compiler is kept from swapping the store and the load, and
/// the other thread supplies the processor's fence, in LockOwner::handshake(). It needs no
/// Uninterrupted, since a stop signal closes the key in the same way.
TENURE_INLINE bool publish_entry(LockEntry& entry, LockEntry value, std::uint64_t key) noexcept {
    write_entry(entry, value);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return read_field(own_block().locks.key) == key;
}

/// Null if all are in use.
TENURE_INLINE LockEntry* unused_entry() noexcept {
    LockEntry* const entries = own_block().locks.entries;
    if (!TENURE_RARELY(read_field(entries[0]) != 0)) {
        return entries;
    }
    for (std::size_t index = 1; index < InlineLocks::capacity; ++index) {
        if (read_field(entries[index]) == 0) {
            return &entries[index];
        }
    }
    return nullptr;
}

/// Whether the next thread to lock an object with this header should bias it.
TENURE_INLINE bool awaits_bias(std::uint64_t header) noexcept {
    const std::atomic<bool>* const groups = own_block().locks.biased_groups;
    // Relaxed pairs with nothing: either answer is safe.
    return groups != nullptr && header >> identity_shift == 0 &&
           groups[bias_group_of(header)].load(std::memory_order_relaxed);
}

TENURE_INLINE bool try_replace_header(std::uintptr_t object, std::uint64_t expected,
                                      std::uint64_t header) noexcept {
    return __atomic_compare_exchange_n(header_at(object), &expected, header, false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

TENURE_INLINE LockHold try_lock_thin(std::uintptr_t object, std::uint64_t header,
                                     LockEntry* entry) noexcept {
    const Uninterrupted scope;
    const std::uint64_t key = read_field(own_block().locks.key);
    if (TENURE_RARELY(key == InlineLocks::closed) || TENURE_RARELY(!is_header(header)) ||
        TENURE_RARELY((header & locked_bit) != 0) ||
        TENURE_RARELY(header >> identity_shift >= first_bias_key) ||
        TENURE_RARELY(awaits_bias(header)) ||
        TENURE_RARELY(!try_replace_header(object, header, header | locked_bit))) {
        return {};
    }
    write_entry(*entry, object + thin_lock);
    return {entry, key};
}

/// Takes a monitor that is biased to this thread, or is free and unbiased. `object` may be any
/// address. The result has no entry if the slow path is needed.
TENURE_INLINE LockHold try_lock(const void* object) noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(object);
    const InlineLocks& locks = own_block().locks;
    // The store mask rules out a thread that must check in, or is inside scoped(). The rotation
    // puts an address that is not aligned out of range too.
    if (TENURE_RARELY(!Width<Word>::may_overwrite(null_word)) ||
        TENURE_RARELY(std::rotr(address + locks.minus_first_object, 3) >= locks.heap_words)) {
        return {};
    }
    LockEntry* const entry = unused_entry();
    if (TENURE_RARELY(entry == nullptr)) {
        return {};
    }
    // Relaxed pairs with nothing: a biased monitor was last held by this thread, and any other is
    // taken by a compare-and-swap.
    const std::uint64_t header = __atomic_load_n(header_at(address), __ATOMIC_RELAXED);
    const std::uint64_t key = header >> identity_shift;
    if (!TENURE_MOSTLY(key == read_field(locks.key))) {
        return try_lock_thin(address, header, entry);
    }
    if (TENURE_RARELY(!publish_entry(*entry, address + biased_lock, key))) {
        write_entry(*entry, 0);
        unlock_slow(entry); // whoever closed the key may have seen the entry, and recorded the lock
        return {};
    }
    return {entry, key};
}

TENURE_INLINE bool try_unlock_thin(LockHold hold) noexcept {
    const Uninterrupted scope;
    // Read again, since a stop signal may have settled it. The key tells if it is this thread's.
    const LockEntry entry = read_field(*hold.entry);
    if (TENURE_RARELY((entry & lock_kind_mask) != thin_lock) ||
        TENURE_RARELY(read_field(own_block().locks.key) != hold.key)) {
        return false;
    }
    const std::uintptr_t object = entry - thin_lock;
    // Relaxed pairs with nothing: the compare-and-swap checks the value.
    const std::uint64_t header = __atomic_load_n(header_at(object), __ATOMIC_RELAXED);
    if (TENURE_RARELY((header & inflated_bit) != 0) ||
        TENURE_RARELY(!try_replace_header(object, header, header - locked_bit))) {
        return false;
    }
    write_entry(*hold.entry, 0);
    return true;
}

TENURE_INLINE LockHold lock_monitor(const void* object) {
    const LockHold hold = try_lock(object);
    return TENURE_RARELY(hold.entry == nullptr) ? lock_slow(object) : hold;
}

TENURE_INLINE void unlock_monitor(LockHold hold) noexcept {
    if (TENURE_MOSTLY((read_field(*hold.entry) & lock_kind_mask) == biased_lock)) {
        if (TENURE_RARELY(!publish_entry(*hold.entry, 0, hold.key))) {
            unlock_slow(hold.entry);
        }
    } else if (TENURE_RARELY(!try_unlock_thin(hold))) {
        unlock_slow(hold.entry);
    }
}

} // namespace tenure::detail

#undef TENURE_RARELY
#undef TENURE_MOSTLY
