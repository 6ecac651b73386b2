// The program and its shared libraries. Nothing here calls malloc.
#pragma once

#include "os/address.hpp"
#include "os/callback.hpp"

#include <string_view>

namespace tenure::detail::os {

/// A part of a module in memory.
struct Segment {
    Span memory;
    Address load_bias = 0;
    const char* file = ""; ///< empty for the program itself
};

struct CodeSegment : Segment {
    std::size_t file_offset = 0;
    std::string_view build_id; ///< its bytes; empty if the linker gave the module none
};

/// The program's own comes first.
void for_each_code_segment(Callback<void(const CodeSegment&)> visit);

/// Data that the program can write.
void for_each_writable_segment(Callback<void(Segment)> visit);

/// The code and constants of the module that holds `code`.
void for_each_constant_segment(Address code, Callback<void(Span)> visit);

/// The calling thread's variables of each module for which it has them yet.
void for_each_thread_local_block(Callback<void(Span)> visit);

/// Runs `work` while no module can be loaded or unloaded. The loader's lock nests.
void with_loader_lock(Callback<void()> work);

} // namespace tenure::detail::os
