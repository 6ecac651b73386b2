#pragma once

#include <cstdint>
#include <cstring>
#include <exception>
#include <string_view>

namespace tenure::detail::dwarf {

/// Debug information is damaged, or uses something that is not read here.
struct Unreadable : std::exception {};

/// Reads DWARF's encodings from a stretch of bytes. Reading past its end throws Unreadable.
class Cursor {
public:
    explicit Cursor(std::string_view bytes, std::uint64_t offset = 0) : rest_{bytes} {
        take(offset);
    }

    [[nodiscard]] bool at_end() const { return rest_.empty(); }
    [[nodiscard]] const char* position() const { return rest_.data(); }

    std::string_view take(std::uint64_t count) {
        if (count > rest_.size()) {
            throw Unreadable{};
        }
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    /// A little-endian number of 1 to 8 bytes.
    std::uint64_t fixed(std::size_t count) {
        std::uint64_t value = 0;
        if (count - 1 >= sizeof value) {
            throw Unreadable{};
        }
        std::memcpy(&value, take(count).data(), count);
        return value;
    }

    std::uint8_t byte() { return static_cast<std::uint8_t>(take(1)[0]); }

    // LEB128: seven bits in each byte, lowest first.
    std::uint64_t unsigned_number() { return variable(false); }
    std::int64_t signed_number() { return static_cast<std::int64_t>(variable(true)); }

    /// Up to a zero, which is skipped.
    std::string_view text() {
        const std::string_view found = take(rest_.find('\0'));
        take(1);
        return found;
    }

    /// A record that starts with its length. That also tells how wide the offsets in it are.
    Cursor record(std::size_t& offset_bytes) {
        const std::uint64_t length = fixed(4);
        offset_bytes = length == UINT32_MAX ? 8 : 4;
        return Cursor{take(length == UINT32_MAX ? fixed(8) : length)};
    }

private:
    std::uint64_t variable(bool is_signed) {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64;) {
            const std::uint8_t part = byte();
            value |= std::uint64_t{part & 0x7FU} << shift;
            shift += 7;
            if (part < 0x80) {
                const bool is_negative = is_signed && part >= 0x40 && shift < 64;
                return is_negative ? value | UINT64_MAX << shift : value;
            }
        }
        throw Unreadable{};
    }

    std::string_view rest_;
};

} // namespace tenure::detail::dwarf
