// The values of attributes, in versions 2 to 5 of DWARF (dwarfstd.org). The enumerators in this
// folder are the standard's names without their prefixes.
#pragma once

#include "debug_info/cursor.hpp"
#include "os/elf_file.hpp"

namespace tenure::detail::dwarf {

struct Sections {
    explicit Sections(const os::ElfFile& file);

    std::string_view info, abbrev, line, str, line_str, str_offsets, addr, ranges, rnglists;
};

/// An attribute's value, before any table has been consulted.
struct Value {
    enum class Kind : std::uint8_t {
        absent,
        number,
        address,
        address_index,
        text,
        text_offset,
        line_text_offset,
        text_index,
        reference, ///< an offset in Sections::info
        range_list_index,
    };

    explicit operator bool() const { return kind != Kind::absent; }

    Kind kind = Kind::absent;
    std::uint64_t number = 0;
    std::string_view text{};
};

/// How one compilation unit, or one table of lines, writes its values.
struct Encoding {
    /// One of a kind that nothing here needs is skipped, and absent.
    Value read(Cursor& cursor, std::uint64_t form) const;

    /// Empty if the value is no text.
    [[nodiscard]] std::string_view text_of(const Value& value) const;
    [[nodiscard]] Address address_of(const Value& value) const;

    const Sections* sections = nullptr;
    std::uint64_t version = 0;
    std::size_t offset_bytes = 4;
    std::uint64_t unit_offset = 0;

    // Where the unit's parts of three tables start.
    std::uint64_t text_base = 0;
    std::uint64_t address_base = 0;
    std::uint64_t range_list_base = 0;
};

/// The form whose value is in the abbreviation, not in the entry.
inline constexpr std::uint64_t implicit_const_form = 0x21;

} // namespace tenure::detail::dwarf
