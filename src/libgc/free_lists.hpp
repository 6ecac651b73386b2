#pragma once

#include "libgc/spans.hpp"

#include <atomic>

namespace tenure::detail::libgc {

/// Free objects of one kind and size, linked through their first words. The rest of each is clear
/// if its kind's objects are.
///
/// Only its thread changes it, with no lock. A pause reads it while that thread is stopped at any
/// instruction, so an object is always on the list, in the thread's claim or in a register.
///
/// The link to an object that the profiler has picked is *flagged* in its sign bit, so one test
/// tells that pop() must fail.
struct FreeList {
    __attribute__((always_inline)) void* pop() {
        void* const object = head;
        if (static_cast<std::intptr_t>(address_of(object)) <= 0) [[unlikely]] {
            return nullptr;
        }
        head = link(object);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        link(object) = nullptr;
        return object;
    }

    static void* flagged(void* object) { return pointer_to(address_of(object) | sample_flag); }
    static void* target_of(void* link) { return pointer_to(address_of(link) & ~sample_flag); }

    /// Returns whether the first object was flagged.
    bool take_flag() {
        const void* const first = std::exchange(head, target_of(head));
        return first != head;
    }

    /// Calls `visit(Address)` for each object from `first_link` on. That may change the object's
    /// link.
    template <class Visit>
    static void for_each_from(void* first_link, Visit visit) {
        for (void* object = target_of(first_link); object != nullptr;) {
            visit(address_of(std::exchange(object, target_of(link(object)))));
        }
    }

    /// `last` ends a chain that starts at `first`.
    void push(void* first, void* last) {
        link(last) = head;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        head = first;
    }

    static void*& link(void* object) { return *static_cast<void**>(object); }

    static constexpr Address sample_flag = Address{1} << 63;

    void* head = nullptr;
    std::uint32_t refill_bytes = 0; ///< grows with each refill, so a rare size takes little
    /// What GC_free may add before the list's length is checked. It starts at 0, so that the first
    /// call takes the slow path, as every call of a thread that has no lists must.
    std::uint32_t unchecked_room = 0;
};

/// What one thread allocates from.
struct FreeLists {
    FreeList& of(unsigned kind, unsigned size_class) { return lists[kind][size_class]; }

    /// The thread is stopped, or is the caller. `visit` may change the object's link.
    template <class Visit>
    void for_each_object(Visit visit) const {
        for (const auto& of_kind : lists) {
            for (const FreeList& list : of_kind) {
                FreeList::for_each_from(list.head, visit);
            }
        }
        if (claim.count != 0) {
            claim.for_each_object(visit);
        }
    }

    /// All that GC_free has put on them.
    [[nodiscard]] std::size_t freed_bytes() const {
        std::size_t bytes = granted_room;
        for (const auto& of_kind : lists) {
            for (const FreeList& list : of_kind) {
                bytes -= load_relaxed(list.unchecked_room); // a statistic
            }
        }
        return bytes;
    }

    [[nodiscard]] std::size_t unreported_bytes() const {
        return minus_or_zero(freed_bytes(), reported_frees);
    }

    std::array<std::array<FreeList, size_class_count>, kind_count> lists{};
    /// The slots that the thread is clearing and linking, outside the heap's lock.
    Claim claim;
    std::size_t granted_room = 0;   ///< to all the lists, ever
    std::size_t reported_frees = 0; ///< the part of freed_bytes() before the last collection
};

/// Stands in for the lists of a thread that is not registered. It stays empty.
inline constinit FreeLists no_free_lists;

inline constinit thread_local FreeLists* own_free_lists __attribute__((tls_model("initial-exec"))) =
    &no_free_lists;

} // namespace tenure::detail::libgc
