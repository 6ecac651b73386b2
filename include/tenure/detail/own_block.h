#ifndef TENURE_DETAIL_OWN_BLOCK_H
#define TENURE_DETAIL_OWN_BLOCK_H

/* Sets `block` to the calling thread's block. A compiler takes a thread-local's address to be the
 * same throughout a function, which it is not for a fiber that is resumed on another thread. */
#if defined(__x86_64__)
#define TENURE_FIND_OWN_BLOCK(block)                                                               \
    __asm__ volatile("movq tenure_thread_block@gottpoff(%%rip), %0\n\taddq %%fs:0, %0"             \
                     : "=r"(block)                                                                 \
                     :                                                                             \
                     : "cc")
#elif defined(__aarch64__)
#define TENURE_FIND_OWN_BLOCK(block)                                                               \
    __asm__ volatile("adrp %0, :gottprel:tenure_thread_block\n\t"                                  \
                     "ldr %0, [%0, #:gottprel_lo12:tenure_thread_block]\n\t"                       \
                     "mrs x16, tpidr_el0\n\tadd %0, %0, x16"                                       \
                     : "=r"(block)                                                                 \
                     :                                                                             \
                     : "x16")
#else
#error "Tenure supports x86-64 and aarch64"
#endif

#endif
