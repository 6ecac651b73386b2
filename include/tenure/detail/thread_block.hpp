#pragma once

#include <tenure/detail/inline_locks.hpp>
#include <tenure/detail/own_block.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 160000
#error "Tenure needs libc++ 16 or later, or libstdc++: older versions of libc++ lack C++20's ranges"
#endif

#define TENURE_API __attribute__((visibility("default")))
#define TENURE_INLINE __attribute__((always_inline)) inline
#define TENURE_SLOW __attribute__((cold, visibility("default")))

namespace tenure::detail {

/// What a reference slot holds: an address in the high 48 bits and a colour in the low 16.
using Word = std::uint64_t;
inline constexpr unsigned colour_bits = 16;

/// Set in every word that a barrier writes, so that a mask of all ones also catches a null.
inline constexpr Word present_bit = 2;

/// Set in a word that is no reference but an integer, in the other 63 bits. Such a word has no
/// colour.
inline constexpr Word immediate_bit = 1;

constexpr bool is_immediate(Word word) { return (word & immediate_bit) != 0; }

/// The null that a slot starts with. It belongs to no epoch, so it never goes stale.
inline constexpr Word null_word = present_bit;

/// Where an object's header keeps its identity.
inline constexpr unsigned identity_shift = 32;

/// Sends every barrier to its slow path.
inline constexpr Word tripped_mask = ~Word{0};

/// The part of a thread's buffer in the nursery that is open to inline allocation. Objects with a
/// destructor have a limit of their own, since the finalizers admit only so many at a time.
struct NurseryWindow {
    std::uintptr_t top = 0;
    std::uintptr_t limit = 0;
    std::uintptr_t limit_with_destructor = 0;
};

/// All the state that the inline paths read. The initial values trap an unattached thread.
///
/// A collector arms `limit` and the masks from its own thread. Those accesses are relaxed because
/// they carry no data: the slow path that they lead to synchronises. All other fields are shared
/// only with this thread's signal handler, and are ordered by the signal fences in Uninterrupted.
struct ThreadBlock {
    std::uintptr_t top = 0;
    std::uintptr_t limit = 0;
    Word load_bad = tripped_mask;
    Word store_bad = tripped_mask;
    Word good = present_bit;
    bool busy = false;
    std::uintptr_t base = 0; ///< of the cage, for compressed references

    /// A scope must see stores and their values, so it sets all bits of `store_bad`, and sometimes
    /// of `initialise_bad`. Otherwise that equals `load_bad`. `root_bad` is the usual `store_bad`,
    /// and one bit more.
    Word initialise_bad = tripped_mask;
    Word root_bad = tripped_mask;

    /// A part of the stack that collectors are known to scan, so that a Pin there needs no entry in
    /// the table of pins. Empty unless the thread is attached, and outside Blocking.
    std::uintptr_t scanned_start = 0;
    std::size_t scanned_bytes = 0;

    /// The thread may use it only while it is Uninterrupted and its masks are not tripped.
    NurseryWindow* nursery = nullptr;

    InlineLocks locks;
};

TENURE_API extern constinit __thread ThreadBlock thread_block __asm__("tenure_thread_block")
    __attribute__((tls_model("initial-exec")));

TENURE_INLINE ThreadBlock& own_block() noexcept {
#ifdef TENURE_MIGRATING_FIBERS
    ThreadBlock* block = nullptr;
    TENURE_FIND_OWN_BLOCK(block);
    return *block;
#else
    return thread_block;
#endif
}

template <class T>
TENURE_INLINE T read_field(const T& field) noexcept {
    return __atomic_load_n(&field, __ATOMIC_RELAXED); // see ThreadBlock
}

template <class T>
TENURE_INLINE void write_field(T& field, T value) noexcept {
    __atomic_store_n(&field, value, __ATOMIC_RELAXED); // see ThreadBlock
}

[[noreturn]] TENURE_SLOW void report_nested_scope() noexcept;

/// A few instructions in which the stop signal is declined. Does not nest.
class Uninterrupted {
public:
    TENURE_INLINE Uninterrupted() noexcept {
#ifdef TENURE_CHECK_RULES
        if (read_field(own_block().busy)) {
            report_nested_scope();
        }
#endif
        set(true);
    }

    TENURE_INLINE ~Uninterrupted() { set(false); }
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;

    TENURE_INLINE static void set(bool busy) noexcept {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        write_field(own_block().busy, busy);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
};

} // namespace tenure::detail
