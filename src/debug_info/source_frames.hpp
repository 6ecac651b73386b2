#pragma once

#include "os/elf_file.hpp"

#include <map>
#include <string>
#include <vector>

namespace tenure::detail {

/// A place in a function's source. What is not known is empty, or 0.
struct SourceFrame {
    std::string function{}; ///< mangled, where that name is known
    std::string file{};
    std::uint64_t line = 0;
};

/// For each address in a module's file: the function that has it, then the calls that were inlined
/// there, the innermost last.
using SourceFrames = std::map<Address, std::vector<SourceFrame>>;

/// Fills in the values of `wanted`, from the symbol tables and the DWARF in `file`, as far as those
/// are there and can be read.
void find_source_frames(const os::ElfFile& file, SourceFrames& wanted);

} // namespace tenure::detail
