#include "os/interruption.hpp"

#include "os/own_stack.hpp"

#include <csignal>
#include <ucontext.h>

#if defined(__x86_64__)
#include <cpuid.h>
#elif !defined(__aarch64__)
#error "Tenure supports x86-64 and aarch64"
#endif

namespace tenure::detail::os {
namespace {

// The sanitizers know nothing of a signal frame.
template <class T>
__attribute__((no_sanitize("address", "thread"))) T frame_field(Address address) {
    return *reinterpret_cast<const volatile T*>(address);
}

const mcontext_t& machine_of(const void* context) {
    return static_cast<const ucontext_t*>(context)->uc_mcontext;
}

} // namespace

bool Interruption::was_on_alternate_stack() const {
    stack_t stack = static_cast<const ucontext_t*>(context_)->uc_stack;
    if (!exact_) {
        return sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0;
    }
    // As the kernel has it: a stack pointer at the very bottom is that of the frame below the
    // array.
    return stack_pointer() - address_of(stack.ss_sp) - 1 < stack.ss_size;
}

#if defined(__x86_64__)

namespace {

/// XSAVE's components that a compiler may keep a pointer in, beyond xmm0 to xmm15: the upper halves
/// of ymm, the mask registers, the upper halves of zmm, zmm16 to zmm31, and r16 to r31.
constexpr std::array<unsigned, 5> xsave_components{2, 5, 6, 7, 19};
constinit std::array<Span, xsave_components.size()> xsave_offsets;

} // namespace

void Interruption::learn_frame_layout() {
    constexpr unsigned xsave_leaf = 13;
    for (std::size_t i = 0; i < xsave_components.size(); ++i) {
        unsigned bytes = 0;
        unsigned offset = 0;
        unsigned unused = 0;
        __get_cpuid_count(xsave_leaf, xsave_components[i], &bytes, &offset, &unused, &unused);
        xsave_offsets[i] = {offset, offset + bytes};
    }
}

std::span<const Address> Interruption::registers() const {
    return {reinterpret_cast<const Address*>(machine_of(context_).gregs), 16};
}

Address Interruption::instruction() const {
    return static_cast<Address>(machine_of(context_).gregs[REG_RIP]);
}

Address Interruption::stack_pointer() const { return registers()[REG_RSP]; }

Address Interruption::lowest_live_address() const {
    constexpr std::size_t red_zone_bytes = 128;
    return stack_pointer() - red_zone_bytes;
}

Interruption::VectorState Interruption::vector_registers() const {
    constexpr Span xmm_offsets{160, 416};
    constexpr std::size_t magic_offset = 464;
    constexpr std::uint32_t xsave_magic = 0x46505853;
    constexpr std::size_t in_use_offset = 512;

    const Address area = address_of(machine_of(context_).fpregs);
    if (area == 0) {
        return {};
    }
    VectorState state{Span{area + xmm_offsets.start, area + xmm_offsets.end}};
    if (frame_field<std::uint32_t>(area + magic_offset) == xsave_magic) {
        const auto in_use = frame_field<std::uint64_t>(area + in_use_offset);
        for (std::size_t i = 0; i < xsave_components.size(); ++i) {
            if ((in_use >> xsave_components[i] & 1) != 0) {
                state[i + 1] = {area + xsave_offsets[i].start, area + xsave_offsets[i].end};
            }
        }
    }
    return state;
}

// `syscall` puts its return address in rcx. To restart it, the kernel steps back over its 2 bytes.
std::optional<SystemCall> Interruption::system_call() const {
    const Address return_address = registers()[REG_RCX];
    if (return_address != instruction() && return_address != instruction() + 2) {
        return std::nullopt;
    }
    return SystemCall{stack_pointer(), return_address, registers()[REG_RDI]};
}

#else

void Interruption::learn_frame_layout() {}

std::span<const Address> Interruption::registers() const {
    return {reinterpret_cast<const Address*>(machine_of(context_).regs), 31};
}

Address Interruption::instruction() const { return machine_of(context_).pc; }
Address Interruption::stack_pointer() const { return machine_of(context_).sp; }
Address Interruption::lowest_live_address() const { return stack_pointer(); }

// The frame is a list of records, each of which starts with a 32-bit magic number and its size.
Interruption::VectorState Interruption::vector_registers() const {
    constexpr std::uint32_t neon_magic = 0x46508001;
    constexpr std::uint32_t sve_magic = 0x53564501;
    constexpr std::uint32_t continued_magic = 0x45585401;
    constexpr std::size_t head_bytes = 16;

    VectorState state{};
    Address record = address_of(machine_of(context_).__reserved);
    while (const auto magic = frame_field<std::uint32_t>(record)) {
        const Address end = record + frame_field<std::uint32_t>(record + 4);
        if (magic == neon_magic || magic == sve_magic) {
            state[magic == neon_magic ? 0 : 1] = {record + head_bytes, end};
        }
        record = magic == continued_magic ? frame_field<Address>(record + 8) : end;
    }
    return state;
}

// A call that was cut short has its result where its first argument was.
std::optional<SystemCall> Interruption::system_call() const {
    constexpr std::uint32_t svc = 0xd4000001;
    constexpr std::size_t smallest_page = 4 * kib;
    const Address at = instruction();
    if (!is_readable(align_down(at, word_bytes))) {
        return std::nullopt; // execute-only code
    }
    if (frame_field<std::uint32_t>(at) == svc) {
        return SystemCall{stack_pointer(), at + sizeof svc, registers()[0]};
    }
    if (at % smallest_page != 0 && frame_field<std::uint32_t>(at - sizeof svc) == svc) {
        return SystemCall{stack_pointer(), at, std::nullopt};
    }
    return std::nullopt;
}

#endif

} // namespace tenure::detail::os
