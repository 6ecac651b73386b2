#include "os/processor.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace tenure::detail::os {
namespace {

bool detect_avx512() {
#if defined(__x86_64__)
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || (ecx & bit_OSXSAVE) == 0) {
        return false;
    }
    // The kernel must save the SSE, AVX, mask and upper AVX-512 registers.
    constexpr unsigned saved_states = 0b1110'0110;
    asm volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return (eax & saved_states) == saved_states &&
           __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_AVX512F) != 0 &&
           (ebx & bit_AVX512VL) != 0;
#else
    return false;
#endif
}

} // namespace

const bool has_avx512 = detect_avx512();

} // namespace tenure::detail::os
