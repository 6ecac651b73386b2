#pragma once

#include "os/address.hpp"

namespace tenure::detail {

/// How to get from a frame to its caller's, at one instruction of x86-64 code. The CFA, or
/// canonical frame address, is the caller's stack pointer. The return address lies just below it.
struct FrameRule {
    enum class Kind : std::uint8_t {
        unusual, ///< only the C++ runtime's unwinder can follow it
        outermost,
        from_stack_pointer,
        from_frame_pointer,
    };

    Kind kind = Kind::unusual;
    std::uint64_t cfa_words = 0; ///< above that pointer
    /// How far below the CFA the caller's frame pointer is saved, or 0 if it is in its register.
    std::uint64_t saved_frame_pointer_words = 0;
};

/// From the call frame information that exceptions use, which code has with or without frame
/// pointers. Code that has none, such as a JIT's, is outermost.
FrameRule frame_rule_at(Address instruction);

} // namespace tenure::detail
