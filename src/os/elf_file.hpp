#pragma once

#include "os/address.hpp"

#include <elf.h>
#include <string_view>

namespace tenure::detail::os {

/// A module's file, mapped for reading. One that cannot be read has no sections. It does not call
/// malloc.
class ElfFile {
public:
    /// An empty name stands for the program itself.
    explicit ElfFile(const char* name);
    ~ElfFile();
    ElfFile(const ElfFile&) = delete;
    ElfFile& operator=(const ElfFile&) = delete;

    /// Empty if there is none, or it is compressed.
    [[nodiscard]] std::string_view section(std::string_view name) const;

    /// Calls `visit(extent, mangled_name)` for each symbol of `type`, such as STT_FUNC, until that
    /// returns false. The addresses are those of the file.
    template <class Visit>
    void for_each_symbol(unsigned type, Visit visit) const {
        for (const Elf64_Shdr& table : sections_) {
            if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) {
                continue;
            }
            const std::string_view names = strings_in(table.sh_link);
            for (const Elf64_Sym& symbol :
                 records<Elf64_Sym>(table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
                if (ELF64_ST_TYPE(symbol.st_info) == type && symbol.st_name < names.size() &&
                    !visit(Span{symbol.st_value, symbol.st_value + symbol.st_size},
                           &names[symbol.st_name])) {
                    return;
                }
            }
        }
    }

private:
    /// Empty if the file is too short: it may have been replaced since it was loaded.
    template <class T>
    [[nodiscard]] std::span<const T> records(std::size_t offset, std::size_t count) const {
        if (offset > image_.size() || count > (image_.size() - offset) / sizeof(T) ||
            offset % alignof(T) != 0) {
            return {};
        }
        return {pointer_to<const T>(image_.start + offset), count};
    }

    [[nodiscard]] std::string_view content_of(const Elf64_Shdr& section) const;

    /// Empty unless it ends with a zero.
    [[nodiscard]] std::string_view strings_in(std::size_t section) const;

    Span image_;
    std::span<const Elf64_Shdr> sections_;
    std::string_view section_names_;
};

} // namespace tenure::detail::os
