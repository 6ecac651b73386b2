#pragma once

#include "os/elf_file.hpp"
#include "os/modules.hpp"

#include <optional>
#include <string>

namespace tenure::detail::os {

/// The names of variables, from the symbol tables in modules' files. It does not call malloc.
class VariableNames {
public:
    struct Variable {
        Span extent;
        const char* name; ///< mangled; valid until the next call
    };

    /// Empty if the file has been stripped, or cannot be read.
    std::optional<Variable> find(const Segment& segment, Address address);

private:
    const char* file_name_ = nullptr;
    std::optional<ElfFile> file_;
};

/// `name` itself if it is not a mangled one.
std::string demangled(const std::string& name);

} // namespace tenure::detail::os
