#pragma once

#include "threads/nested_stacks.hpp"

#include <tenure/detail/closure.hpp>

// AddressSanitizer may keep locals in "fake" frames off the stack. Weak, so that this works when
// only the program was built with it.
// NOLINTBEGIN: the sanitizer's names
extern "C" __attribute__((weak)) void* __asan_get_current_fake_stack();
extern "C" __attribute__((weak)) void* __asan_addr_is_in_fake_stack(void*, void*, void**, void**);
// NOLINTEND

namespace tenure::detail {

inline void* own_fake_stack() {
    return &__asan_get_current_fake_stack != nullptr ? __asan_get_current_fake_stack() : nullptr;
}

inline Span fake_frame_at(void* fake_stack, Address address) {
    void* start = nullptr;
    void* end = nullptr;
    if (fake_stack == nullptr ||
        __asan_addr_is_in_fake_stack(fake_stack, pointer_to(address), &start, &end) == nullptr) {
        return {};
    }
    return {address_of(start), address_of(end)};
}

/// Calls `visit(at, word)` for each word of a part of the calling thread's stack, and for the words
/// elsewhere that count as part of it: those of exposed closures, fake frames and saved contexts.
template <class Visit>
class StackReader {
public:
    StackReader(Span heap, bool is_on_fiber, const Visit& visit)
        : heap_{heap}, is_on_fiber_{is_on_fiber}, visit_{visit} {}

    /// Returns whether it met a sign of a nested stack. A fiber that makecontext() started always
    /// shows one, so there they are ignored.
    ///
    /// It reads padding, and locals that other threads are writing; neither can be a pointer that
    /// counts.
    __attribute__((no_sanitize("address", "thread"))) bool read(Span memory,
                                                                void* fake_stack) const {
        const NestedStacks signs;
        bool nested = false;
        for (Address at = memory.start; at + word_bytes <= memory.end; at += word_bytes) {
            const Address word = *reinterpret_cast<const volatile Address*>(at);
            visit_(at, word);
            if ((word ^ at) == Exposure::sign && at + sizeof(Exposure) <= memory.end) [[unlikely]] {
                read_exposed(at);
            }
            if (fake_stack != nullptr) {
                nested = read(fake_frame_at(fake_stack, word), nullptr) || nested;
            }
            if (signs.ends_a_context(word) && !is_on_fiber_) [[unlikely]] {
                nested = true;
                read_plain(NestedStacks::registers_of_successor(at, memory));
            } else if (NestedStacks::marks_a_disarmed_stack(word, at, memory)) [[unlikely]] {
                nested = true;
            }
        }
        return nested && !is_on_fiber_;
    }

    /// Reads just these words.
    __attribute__((no_sanitize("address", "thread"))) void read_plain(Span memory) const {
        for (Address at = align_up(memory.start, word_bytes); at + word_bytes <= memory.end;
             at += word_bytes) {
            visit_(at, *reinterpret_cast<const volatile Address*>(at));
        }
    }

private:
    /// A frame that longjmp() has left may still show the sign, so the other two words are not
    /// trusted.
    __attribute__((no_sanitize("address", "thread"))) void read_exposed(Address sign) const {
        const Address start = reinterpret_cast<const volatile Address*>(sign)[1];
        const std::size_t bytes = reinterpret_cast<const volatile Address*>(sign)[2];
        if (heap_.contains(start) && bytes <= heap_.end - start) {
            read_plain({start, start + bytes});
        }
    }

    const Span heap_;
    const bool is_on_fiber_;
    const Visit& visit_;
};

} // namespace tenure::detail
