#include "debug_info/range_lists.hpp"

namespace tenure::detail::dwarf {
namespace {

enum class RangeKind : std::uint8_t {
    end_of_list,
    base_addressx,
    startx_endx,
    startx_length,
    offset_pair,
    base_address,
    start_end,
    start_length,
};

std::vector<Span> read_address_pairs(Cursor cursor, Address base) {
    std::vector<Span> ranges;
    for (;;) {
        const Address start = cursor.fixed(word_bytes);
        const Address end = cursor.fixed(word_bytes);
        if (start == 0 && end == 0) {
            return ranges;
        }
        if (start == UINT64_MAX) {
            base = end;
        } else {
            ranges.push_back({base + start, base + end});
        }
    }
}

std::vector<Span> read_tagged_ranges(const Encoding& encoding, Cursor cursor, Address base) {
    using enum RangeKind;
    std::vector<Span> ranges;
    bool is_base_dropped = false;
    for (RangeKind kind{cursor.byte()}; kind != end_of_list; kind = RangeKind{cursor.byte()}) {
        const auto read_address = [&] {
            return kind < offset_pair
                       ? encoding.address_of({Value::Kind::address_index, cursor.unsigned_number()})
                       : cursor.fixed(word_bytes);
        };
        if (kind == base_addressx || kind == base_address) {
            base = read_address();
            is_base_dropped = is_dropped(base);
        } else if (kind == offset_pair) {
            const Span range{base + cursor.unsigned_number(), base + cursor.unsigned_number()};
            ranges.push_back(is_base_dropped ? Span{} : range);
        } else if (kind == startx_endx || kind == start_end) {
            ranges.push_back({read_address(), read_address()});
        } else if (kind == startx_length || kind == start_length) {
            const Address start = read_address();
            ranges.push_back({start, start + cursor.unsigned_number()});
        } else {
            throw Unreadable{};
        }
    }
    return ranges;
}

} // namespace

std::vector<Span> read_range_list(const Encoding& encoding, const Value& list, Address base) {
    if (encoding.version < 5) {
        return read_address_pairs(Cursor{encoding.sections->ranges, list.number}, base);
    }
    const std::string_view section = encoding.sections->rnglists;
    std::uint64_t offset = list.number;
    if (list.kind == Value::Kind::range_list_index) {
        Cursor offsets{section, encoding.range_list_base + list.number * encoding.offset_bytes};
        offset = encoding.range_list_base + offsets.fixed(encoding.offset_bytes);
    }
    return read_tagged_ranges(encoding, Cursor{section, offset}, base);
}

} // namespace tenure::detail::dwarf
