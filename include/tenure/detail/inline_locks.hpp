#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

// The state behind the inline paths of Synchronized. src/monitors/bias.hpp describes the protocol.

namespace tenure::detail {

/// A header's hash field holds 0, an identity below this value, or from here on the *key* of the
/// thread to which the monitor is biased. No small number, UTF-8 text, pointer or float of ordinary
/// size looks like a key, so the word before a member is not mistaken for a biased header.
inline constexpr std::uint32_t first_bias_key = 0xFE5B'7000;

/// In a header: the monitor is held, and threads are parked for it.
inline constexpr std::uint64_t locked_bit = 128;
inline constexpr std::uint64_t inflated_bit = 64;

/// Records one Synchronized scope: 0 if it is unused, or else an object's address plus a LockKind.
using LockEntry = std::uintptr_t;

enum LockKind : LockEntry {
    biased_lock,    ///< the header does not show that the monitor is held
    thin_lock,      ///< the thread has set `locked_bit`, and has no other entry for the object
    reentered_lock, ///< the same, but it has several
    // These have no address.
    settled_lock, ///< the header shows the lock, and the object is in a Root slot
    listed_lock,  ///< the entry is the start of a HeldLock
};
inline constexpr LockEntry lock_kind_mask = 7;

/// A heap keeps a flag for each of this many groups of types. Few programs have two in a group.
inline constexpr std::size_t bias_groups = 4096;
constexpr std::size_t bias_group_of(std::uint64_t header) { return (header >> 12) % bias_groups; }

/// A part of the ThreadBlock. A thread that revokes a bias writes `key` and reads `entries`. The
/// rest is shared only with the thread's own signal handler.
struct InlineLocks {
    /// Equal to no hash field, which has 32 bits.
    static constexpr std::uint64_t closed = std::uint64_t{1} << 32;
    static constexpr std::size_t capacity = 8;

    std::uint64_t key = closed;
    /// Negated, or it would keep that object alive where thread-locals are scanned.
    std::uintptr_t minus_first_object = 0;
    std::size_t heap_words = 0; ///< from the first object on; 0 once the entries are settled
    const std::atomic<bool>* biased_groups = nullptr; ///< null without -XX:+UseBiasedLocking
    /// Unless it is null, the thread calls it before any collector sees the thread's state.
    void (*settle)() noexcept = nullptr;
    LockEntry entries[capacity]{};
};

/// What a Synchronized remembers of its lock.
struct LockHold {
    LockEntry* entry = nullptr;
    std::uint64_t key = 0; ///< the thread's, when it locked
};

} // namespace tenure::detail
