#include "os/clean_stack.hpp"

#include "os/processor.hpp"

#include <algorithm>

// tenure_clean_and_jump() and tenure_scrub() are in assembly because a compiled function would have
// unwritten words in its own frame. Both move the stack pointer over what they write, as Valgrind
// requires. tenure_scrub() takes a positive multiple of 64 bytes, and whether AVX-512 is present.

#define TENURE_ROUTINE(name)                                                                       \
    ".globl " name "\n.hidden " name "\n.type " name ", %function\n" name ":\n"

// clang-format off
#if defined(__x86_64__)
asm(".pushsection .text\n.balign 16\n"
    TENURE_ROUTINE("tenure_clean_and_jump")
    TENURE_ROUTINE("tenure_clean_and_jump_nothrow") R"(
    .cfi_startproc
    mov %r8, %r11
    sub $1032, %rsp
    .cfi_adjust_cfa_offset 1032
    pxor %xmm0, %xmm0
    mov $1024, %eax
    movq %xmm0, 1024(%rsp)
1:  .irp offset, 16, 32, 48, 64, 80, 96, 112, 128
    movups %xmm0, -\offset(%rsp,%rax)
    .endr
    sub $128, %eax
    jnz 1b
    add $1032, %rsp
    .cfi_adjust_cfa_offset -1032
    .irp name, r8d, r9d, r10d
    xor %\name, %\name
    .endr
    jmp *%r11
    .cfi_endproc
)" TENURE_ROUTINE("tenure_scrub") R"(
    .cfi_startproc
    mov %rsp, %r11
    .cfi_def_cfa_register %r11
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    pxor %xmm\n, %xmm\n
    .endr
1:  sub $64, %rsp
    .irp offset, 48, 32, 16, 0
    movups %xmm0, \offset(%rsp)
    .endr
    sub $64, %rdi
    jnz 1b
    mov %r11, %rsp
    .cfi_def_cfa_register %rsp
    test %sil, %sil
    jz 2f
    .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    vpxord %xmm\n, %xmm\n, %xmm\n
    .endr
2:  .irp name, eax, ecx, edx, esi, r8d, r9d, r10d, r11d
    xor %\name, %\name
    .endr
    ret
    .cfi_endproc
    .popsection
)");
#else
asm(".pushsection .text\n.balign 16\n"
    TENURE_ROUTINE("tenure_clean_and_jump")
    TENURE_ROUTINE("tenure_clean_and_jump_nothrow") R"(
    .cfi_startproc
    mov x16, x4
    sub sp, sp, #1024
    .cfi_adjust_cfa_offset 1024
    mov x4, sp
    mov x5, #1024
1:  stp xzr, xzr, [x4], #16
    stp xzr, xzr, [x4], #16
    subs x5, x5, #32
    b.ne 1b
    add sp, sp, #1024
    .cfi_adjust_cfa_offset -1024
    .irp n, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 18
    mov x\n, xzr
    .endr
    br x16
    .cfi_endproc
)" TENURE_ROUTINE("tenure_scrub") R"(
    .cfi_startproc
    mov x16, sp
    .cfi_def_cfa_register x16
1:  stp xzr, xzr, [sp, #-16]!
    subs x0, x0, #16
    b.ne 1b
    mov sp, x16
    .cfi_def_cfa_register sp
    .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
    mov x\n, xzr
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    movi v\n\().2d, #0
    .endr
    ret
    .cfi_endproc
    .popsection
)");
#endif
// clang-format on

#undef TENURE_ROUTINE

namespace tenure::detail::os {

extern "C" __attribute__((visibility("hidden"))) void tenure_scrub(std::size_t bytes,
                                                                   bool has_avx512) noexcept;

void scrub_below(Span stack, std::size_t bytes) {
    constexpr std::size_t step = 64;
    const Address frame = address_of(__builtin_frame_address(0));
    // Half of what is left, since a fiber's span may begin with a guard page.
    const std::size_t room = stack.contains(frame) ? (frame - stack.start) / 2 : 0;
    tenure_scrub(std::max(step, align_down(std::min(bytes, room), step)), has_avx512);
}

} // namespace tenure::detail::os
