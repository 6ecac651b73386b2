#include "debug_info/encoding.hpp"

namespace tenure::detail::dwarf {
namespace {

// clang-format off
enum class Form : std::uint64_t {
    addr = 0x01, block2 = 0x03, block4, data2, data4, data8, string, block, block1, data1, flag,
    sdata, strp, udata, ref_addr, ref1, ref2, ref4, ref8, ref_udata, indirect, sec_offset, exprloc,
    flag_present, strx, addrx, ref_sup4, strp_sup, data16, line_strp, ref_sig8, implicit_const,
    loclistx, rnglistx, ref_sup8, strx1, strx2, strx3, strx4, addrx1, addrx2, addrx3, addrx4,
    gnu_addr_index = 0x1F01, gnu_str_index, gnu_ref_alt = 0x1F20, gnu_strp_alt,
};
// clang-format on
static_assert(static_cast<std::uint64_t>(Form::implicit_const) == implicit_const_form);

/// The bytes that are left of a value which nothing here needs, once its length has been read.
std::uint64_t bytes_to_skip(Cursor& cursor, Form form, std::size_t offset_bytes) {
    using enum Form;
    switch (form) {
    case flag_present:
        return 0;
    case flag:
        return 1;
    case ref_sup4:
        return 4;
    case ref_sig8:
    case ref_sup8:
        return 8;
    case data16:
        return 16;
    case strp_sup:
    case gnu_ref_alt:
    case gnu_strp_alt:
        return offset_bytes;
    case block1:
        return cursor.fixed(1);
    case block2:
        return cursor.fixed(2);
    case block4:
        return cursor.fixed(4);
    case block:
    case exprloc:
        return cursor.unsigned_number();
    case loclistx:
    case gnu_addr_index:
    case gnu_str_index:
        cursor.unsigned_number();
        return 0;
    default:
        throw Unreadable{};
    }
}

} // namespace

Sections::Sections(const os::ElfFile& file)
    : info{file.section(".debug_info")}, abbrev{file.section(".debug_abbrev")},
      line{file.section(".debug_line")}, str{file.section(".debug_str")}, line_str{file.section(
                                                                              ".debug_line_str")},
      str_offsets{file.section(".debug_str_offsets")}, addr{file.section(".debug_addr")},
      ranges{file.section(".debug_ranges")}, rnglists{file.section(".debug_rnglists")} {}

Value Encoding::read(Cursor& cursor, std::uint64_t form) const {
    using enum Form;
    using Kind = Value::Kind;
    while (Form{form} == indirect) {
        form = cursor.unsigned_number();
    }
    const auto distance_from = [form](Form first) {
        return form - static_cast<std::uint64_t>(first);
    };
    switch (Form{form}) {
    case addr:
        return {Kind::address, cursor.fixed(word_bytes)};
    case addrx:
        return {Kind::address_index, cursor.unsigned_number()};
    case addrx1:
    case addrx2:
    case addrx3:
    case addrx4:
        return {Kind::address_index, cursor.fixed(distance_from(addrx1) + 1)};
    case data1:
        return {Kind::number, cursor.fixed(1)};
    case data2:
    case data4:
    case data8:
        return {Kind::number, cursor.fixed(std::size_t{2} << distance_from(data2))};
    case udata:
        return {Kind::number, cursor.unsigned_number()};
    case sdata:
        return {Kind::number, static_cast<std::uint64_t>(cursor.signed_number())};
    case sec_offset:
        return {Kind::number, cursor.fixed(offset_bytes)};
    case rnglistx:
        return {Kind::range_list_index, cursor.unsigned_number()};
    case string:
        return {Kind::text, 0, cursor.text()};
    case strp:
        return {Kind::text_offset, cursor.fixed(offset_bytes)};
    case line_strp:
        return {Kind::line_text_offset, cursor.fixed(offset_bytes)};
    case strx:
        return {Kind::text_index, cursor.unsigned_number()};
    case strx1:
    case strx2:
    case strx3:
    case strx4:
        return {Kind::text_index, cursor.fixed(distance_from(strx1) + 1)};
    case ref_addr:
        return {Kind::reference, cursor.fixed(version == 2 ? word_bytes : offset_bytes)};
    case ref1:
    case ref2:
    case ref4:
    case ref8:
        return {Kind::reference, unit_offset + cursor.fixed(std::size_t{1} << distance_from(ref1))};
    case ref_udata:
        return {Kind::reference, unit_offset + cursor.unsigned_number()};
    default:
        cursor.take(bytes_to_skip(cursor, Form{form}, offset_bytes));
        return {};
    }
}

std::string_view Encoding::text_of(const Value& value) const {
    switch (value.kind) {
    case Value::Kind::text_offset:
        return Cursor{sections->str, value.number}.text();
    case Value::Kind::line_text_offset:
        return Cursor{sections->line_str, value.number}.text();
    case Value::Kind::text_index: {
        Cursor offsets{sections->str_offsets, text_base + value.number * offset_bytes};
        return Cursor{sections->str, offsets.fixed(offset_bytes)}.text();
    }
    default:
        return value.text;
    }
}

Address Encoding::address_of(const Value& value) const {
    if (value.kind != Value::Kind::address_index) {
        return value.number;
    }
    return Cursor{sections->addr, address_base + value.number * word_bytes}.fixed(word_bytes);
}

} // namespace tenure::detail::dwarf
