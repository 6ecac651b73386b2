#include "debug_info/unit.hpp"

#include "debug_info/range_lists.hpp"

#include <algorithm>
#include <array>

namespace tenure::detail::dwarf {
namespace {

Value Entry::*member_for(std::uint64_t attribute) {
    static constexpr auto needed = std::to_array<std::pair<std::uint64_t, Value Entry::*>>({
        {0x03, &Entry::name},
        {0x10, &Entry::line_table}, // stmt_list
        {0x11, &Entry::low_pc},
        {0x12, &Entry::high_pc},
        {0x1B, &Entry::directory}, // comp_dir
        {0x31, &Entry::origin},    // abstract_origin
        {0x47, &Entry::origin},    // specification
        {0x55, &Entry::ranges},
        {0x58, &Entry::call_file},
        {0x59, &Entry::call_line},
        {0x6E, &Entry::linkage_name},
        {0x72, &Entry::text_base},       // str_offsets_base
        {0x73, &Entry::address_base},    // addr_base
        {0x74, &Entry::range_list_base}, // rnglists_base
        {0x76, &Entry::split_file},      // dwo_name
        {0x2130, &Entry::split_file},    // GNU_dwo_name, before version 5
        {0x2007, &Entry::linkage_name},  // MIPS_linkage_name, before version 4
    });
    const auto* const found = std::find_if(
        needed.begin(), needed.end(), [&](const auto& known) { return known.first == attribute; });
    return found == needed.end() ? nullptr : found->second;
}

/// What a header of version 5 has after the part that all units share.
std::size_t extra_header_bytes(std::uint8_t unit_type, std::size_t offset_bytes) {
    constexpr std::uint8_t type_unit = 2;
    constexpr std::uint8_t skeleton_unit = 4;
    constexpr std::size_t id_bytes = 8;
    return unit_type == type_unit ? id_bytes + offset_bytes
                                  : (unit_type == skeleton_unit ? id_bytes : 0);
}

} // namespace

Unit::Unit(const Sections& sections, std::uint64_t offset)
    : encoding_{.sections = &sections, .unit_offset = offset} {
    const auto offset_of = [&](const Cursor& cursor) {
        return static_cast<std::uint64_t>(cursor.position() - sections.info.data());
    };
    Cursor all{sections.info, offset};
    Cursor header = all.record(encoding_.offset_bytes);
    end_offset_ = offset_of(all);
    encoding_.version = header.fixed(2);
    const bool is_recent = encoding_.version >= 5;
    const std::uint8_t unit_type = is_recent ? header.byte() : 0;
    header.take(is_recent ? 1 : 0); // the size of an address, here or after the next field
    unread_abbreviations_ = Cursor{sections.abbrev, header.fixed(encoding_.offset_bytes)};
    header.take(is_recent ? extra_header_bytes(unit_type, encoding_.offset_bytes) : 1);
    root_offset_ = offset_of(header);
    root_ = read_entry(header);
    encoding_.text_base = root_.text_base.number;
    encoding_.address_base = root_.address_base.number;
    encoding_.range_list_base = root_.range_list_base.number;
}

const Unit::Abbreviation& Unit::abbreviation(std::uint64_t code) {
    Cursor& cursor = unread_abbreviations_;
    while (!abbreviations_.contains(code)) {
        const std::uint64_t next_code = cursor.unsigned_number();
        if (next_code == 0) {
            throw Unreadable{};
        }
        Abbreviation& next = abbreviations_[next_code];
        next.tag = Tag{cursor.unsigned_number()};
        cursor.take(1); // whether it has children
        for (;;) {
            const std::uint64_t attribute = cursor.unsigned_number();
            const std::uint64_t form = cursor.unsigned_number();
            if (attribute == 0) {
                break;
            }
            const std::int64_t constant = form == implicit_const_form ? cursor.signed_number() : 0;
            next.attributes.push_back(
                {member_for(attribute), form, static_cast<std::uint64_t>(constant)});
        }
    }
    return abbreviations_[code];
}

Entry Unit::read_entry(Cursor& cursor) {
    Entry entry;
    // A code of 0 ends a list of children.
    if (const std::uint64_t code = cursor.unsigned_number(); code != 0) {
        const Abbreviation& shape = abbreviation(code);
        entry.tag = shape.tag;
        for (const Attribute& attribute : shape.attributes) {
            const Value value = attribute.form == implicit_const_form
                                    ? Value{Value::Kind::number, attribute.constant}
                                    : encoding_.read(cursor, attribute.form);
            if (attribute.member != nullptr) {
                entry.*attribute.member = value;
            }
        }
    }
    return entry;
}

std::vector<Span> Unit::ranges_of(const Entry& entry) const {
    std::vector<Span> ranges;
    if (entry.ranges) {
        ranges = read_range_list(encoding_, entry.ranges, encoding_.address_of(root_.low_pc));
    } else if (entry.low_pc && entry.high_pc) {
        const Address start = encoding_.address_of(entry.low_pc);
        const bool is_length = entry.high_pc.kind == Value::Kind::number;
        ranges.push_back({start, (is_length ? start : 0) + encoding_.address_of(entry.high_pc)});
    }
    std::erase_if(ranges, [](Span range) { return is_dropped(range.start); });
    return ranges;
}

} // namespace tenure::detail::dwarf
