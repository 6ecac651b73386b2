#pragma once

namespace tenure::detail::os {

/// Whether AVX-512's instructions, with their 128-bit forms, can be used. False until the library's
/// static objects are made. Not __builtin_cpu_supports, which some compilers' runtimes lack.
extern const bool has_avx512;

} // namespace tenure::detail::os
