#pragma once

#include "debug_info/encoding.hpp"

#include <unordered_map>
#include <vector>

namespace tenure::detail::dwarf {

enum class Tag : std::uint64_t { none, inlined_subroutine = 0x1D };

/// What is needed of a debugging information entry.
struct Entry {
    Tag tag = Tag::none;
    Value name, linkage_name;
    Value origin; ///< another entry for the same function, which may have its names
    Value low_pc, high_pc, ranges;
    Value call_file, call_line; ///< where it was inlined

    // Only a unit's first entry has these.
    Value split_file; ///< where the rest of the entries are, which is not read
    Value line_table, directory, text_base, address_base, range_list_base;
};

/// The entries that describe one compiled source file. Its functions throw Unreadable.
class Unit {
public:
    /// Reads the header and the first entry at `offset` of Sections::info.
    Unit(const Sections& sections, std::uint64_t offset);

    [[nodiscard]] std::uint64_t end_offset() const { return end_offset_; }
    [[nodiscard]] const Encoding& encoding() const { return encoding_; }
    [[nodiscard]] const Entry& root() const { return root_; }

    [[nodiscard]] Entry entry_at(std::uint64_t offset) {
        Cursor cursor = cursor_at(offset);
        return read_entry(cursor);
    }

    /// Calls `visit(const Entry&)` for each. An entry comes before those that it contains.
    template <class Visit>
    void for_each_entry(Visit visit) {
        for (Cursor cursor = cursor_at(root_offset_); !cursor.at_end();) {
            visit(read_entry(cursor));
        }
    }

    /// The code that `entry` covers, but for what the linker has dropped.
    [[nodiscard]] std::vector<Span> ranges_of(const Entry& entry) const;

private:
    struct Attribute {
        Value Entry::*member; ///< null if it is not needed
        std::uint64_t form;
        std::uint64_t constant;
    };

    /// The shape that many entries share.
    struct Abbreviation {
        Tag tag = Tag::none;
        std::vector<Attribute> attributes;
    };

    [[nodiscard]] Cursor cursor_at(std::uint64_t offset) const {
        return Cursor{encoding_.sections->info.substr(0, end_offset_), offset};
    }
    const Abbreviation& abbreviation(std::uint64_t code);
    Entry read_entry(Cursor& cursor);

    Encoding encoding_;
    std::uint64_t root_offset_ = 0;
    std::uint64_t end_offset_ = 0;
    Cursor unread_abbreviations_{{}}; ///< of most units, only the first entry is ever read
    std::unordered_map<std::uint64_t, Abbreviation> abbreviations_;
    Entry root_;
};

} // namespace tenure::detail::dwarf
