#pragma once

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// The fields of a Protocol Buffers message, by number. A damaged one throws std::runtime_error.

namespace tenure::profile {

[[noreturn]] inline void fail_as_damaged(const std::string& how) {
    throw std::runtime_error{"is damaged or cut short: " + how};
}

/// Calls `on_number(field, value)` or `on_bytes(field, bytes)` for each, in the message's order.
template <class OnNumber, class OnBytes>
void for_each_field(std::string_view message, OnNumber on_number, OnBytes on_bytes) try {
    for (protozero::pbf_reader reader{message.data(), message.size()}; reader.next();) {
        const std::uint32_t field = reader.tag();
        if (reader.wire_type() == protozero::pbf_wire_type::varint) {
            on_number(field, reader.get_uint64());
        } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
            const protozero::data_view bytes = reader.get_view();
            on_bytes(field, std::string_view{bytes.data(), bytes.size()});
        } else {
            reader.skip();
        }
    }
} catch (const protozero::exception&) {
    fail_as_damaged("a field is not whole");
}

/// Those of a repeated field, which a writer may pack or not.
inline std::vector<std::uint64_t> numbers_in(std::string_view message, std::uint32_t wanted) {
    std::vector<std::uint64_t> numbers;
    const auto on_number = [&](std::uint32_t field, std::uint64_t value) {
        if (field == wanted) {
            numbers.push_back(value);
        }
    };
    for_each_field(message, on_number, [&](std::uint32_t field, std::string_view packed) {
        const char* const end = packed.data() + packed.size();
        for (const char* next = packed.data(); field == wanted && next != end;) {
            numbers.push_back(protozero::decode_varint(&next, end));
        }
    });
    return numbers;
}

/// 0 if it is absent, as the format has it.
inline std::uint64_t number_in(std::string_view message, std::uint32_t wanted) {
    std::uint64_t number = 0;
    for_each_field(
        message,
        [&](std::uint32_t field, std::uint64_t value) {
            number = field == wanted ? value : number;
        },
        [](std::uint32_t, std::string_view) {});
    return number;
}

/// Calls `visit(bytes)` for each message or string of a repeated field.
template <class Visit>
void for_each_in(std::string_view message, std::uint32_t wanted, Visit visit) {
    for_each_field(
        message, [](std::uint32_t, std::uint64_t) {},
        [&](std::uint32_t field, std::string_view bytes) {
            if (field == wanted) {
                visit(bytes);
            }
        });
}

} // namespace tenure::profile
