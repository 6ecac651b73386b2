#include "threads/stack_snapshot.hpp"

#include "object/slot.hpp"
#include "os/fatal.hpp"

// AddressSanitizer may keep locals in "fake" frames off the stack. Weak, so that this works when
// only the program was built with it.
// NOLINTBEGIN: the sanitizer's names
extern "C" __attribute__((weak)) void* __asan_get_current_fake_stack();
extern "C" __attribute__((weak)) void* __asan_addr_is_in_fake_stack(void*, void*, void**, void**);
// NOLINTEND

namespace tenure::detail {
namespace {

void* own_fake_stack() {
    return &__asan_get_current_fake_stack != nullptr ? __asan_get_current_fake_stack() : nullptr;
}

Span fake_frame_at(void* fake_stack, Address address) {
    void* start = nullptr;
    void* end = nullptr;
    if (fake_stack == nullptr ||
        __asan_addr_is_in_fake_stack(fake_stack, pointer_to(address), &start, &end) == nullptr) {
        return {};
    }
    return {address_of(start), address_of(end)};
}

} // namespace

inline void StackSnapshot::consider(Address word) {
    if (heap_.contains(word)) {
        words_.push_back(word);
    }
    if (heap_.contains(target_of(word))) {
        words_.push_back(target_of(word));
    }
    if constexpr (compressed_refs) {
        for (const Address half : {word, word >> 32}) {
            const Address target = narrow_target(static_cast<NarrowWord>(half), heap_.start);
            if (heap_.contains(target)) {
                words_.push_back(target);
            }
        }
    }
}

// Reads padding, and locals that other threads are writing; neither can be a pointer that counts.
__attribute__((no_sanitize("address", "thread"))) void StackSnapshot::scan(Span memory,
                                                                           void* fake_stack) {
    for (Address at = memory.start; at + word_bytes <= memory.end; at += word_bytes) {
        const Address word = *reinterpret_cast<const volatile Address*>(at);
        consider(word);
        if (fake_stack != nullptr) {
            scan(fake_frame_at(fake_stack, word), nullptr);
        }
    }
}

__attribute__((noinline)) void StackSnapshot::scan_frames(Span stack) {
    const Address frame = address_of(__builtin_frame_address(0));
    if (!stack.contains(frame)) {
        fatal("a thread used the heap while running on a stack that is not its own: an alternate "
              "signal stack, or a fiber's without Fiber::switch_to() before the switch");
    }
    scan({frame, stack.end}, own_fake_stack());
}

__attribute__((noinline)) void StackSnapshot::take(Span stack,
                                                   std::span<const Address> interrupted) {
    // Spills the callee-saved registers into this frame. setjmp would scramble some of them.
    __builtin_unwind_init();
    words_.clear();
    scan_frames(stack);

    // A loop over two objects may keep only the distance from one to the other.
    for (const Address base : interrupted) {
        consider(base);
        for (const Address index : interrupted) {
            for (const Address scale : {1U, 2U, 4U, 8U}) {
                if (heap_.contains(base + index * scale)) {
                    words_.push_back(base + index * scale);
                }
            }
        }
    }
}

bool is_local(Span stack, Address address) {
    return stack.contains(address) || !fake_frame_at(own_fake_stack(), address).empty();
}

} // namespace tenure::detail
