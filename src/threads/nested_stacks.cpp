#include "threads/nested_stacks.hpp"

#include "os/clean_stack.hpp"
#include "os/own_stack.hpp"

#include <array>
#include <ucontext.h>

namespace tenure::detail {
namespace {

__attribute__((no_sanitize("address", "thread"))) Address stack_word_at(Address at) {
    return *reinterpret_cast<const volatile Address*>(at);
}

#if defined(__GLIBC__)
/// Makes a context that never runs, to see where its function would return to.
__attribute__((noinline)) Address find_negated_context_end() {
    std::array<Address, 32> stack{};
    ucontext_t context{};
    context.uc_stack.ss_sp = stack.data();
    context.uc_stack.ss_size = sizeof stack;
    makecontext(
        &context, [] {}, 0);
#if defined(__x86_64__)
    auto* const end =
        pointer_to<volatile Address>(static_cast<Address>(context.uc_mcontext.gregs[REG_RSP]));
#else
    volatile auto* const end = &context.uc_mcontext.regs[30];
#endif
    const Address negated = 0 - *end;
    *end = 0;
    return negated;
}
#endif

} // namespace

void NestedStacks::learn_signs() {
#if defined(__GLIBC__)
    static constinit std::atomic<bool> known{false};
    if (!known) {
        if (const Address negated = find_negated_context_end(); negated != 0) {
            learned = negated;
        }
        os::scrub_below({}, 0); // makecontext() leaves the sign in a register
        known = true;
    }
#endif
}

// uc_link is the next word: makecontext() puts it there on x86-64. On aarch64 it comes in x19,
// which a function usually saves there.
Span NestedStacks::registers_of_successor(Address at, Span stack) {
    const Address link = stack.contains(at + word_bytes) ? stack_word_at(at + word_bytes) : 0;
    const Address start = link + offsetof(ucontext_t, uc_mcontext);
    constexpr std::size_t general_register_bytes = 32 * word_bytes;
    const Span registers{start, start + general_register_bytes};
    return link != 0 && link % word_bytes == 0 && os::is_readable(registers.start) &&
                   os::is_readable(registers.end - word_bytes)
               ? registers
               : Span{};
}

// A stack_t is an address, the flags and a size.
bool NestedStacks::describes_stack_around(Address flags_at, Span scanned) {
    if (!scanned.contains(flags_at - word_bytes) || !scanned.contains(flags_at + word_bytes)) {
        return false;
    }
    const Address start = stack_word_at(flags_at - word_bytes);
    const Span stack{start, start + stack_word_at(flags_at + word_bytes)};
    return stack.end <= scanned.end && stack.contains(flags_at) && stack.contains(scanned.start);
}

} // namespace tenure::detail
