#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace tenure::detail {

using Address = std::uintptr_t;

inline constexpr std::size_t word_bytes = 8;
inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t cache_line_bytes = 64;

/// `unit` is a power of two.
constexpr std::size_t align_down(std::size_t value, std::size_t unit) {
    return value & ~(unit - 1);
}

constexpr std::size_t align_up(std::size_t value, std::size_t unit) {
    return align_down(value + unit - 1, unit);
}

constexpr std::size_t minus_or_zero(std::size_t a, std::size_t b) { return a > b ? a - b : 0; }

template <class T = void>
T* pointer_to(Address address) {
    return reinterpret_cast<T*>(address);
}

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// The addresses [start, end).
struct Span {
    Address start = 0;
    Address end = 0;

    [[nodiscard]] std::size_t size() const { return end - start; }
    [[nodiscard]] bool empty() const { return start == end; }
    [[nodiscard]] bool contains(Address address) const { return address - start < size(); }

    /// Cuts `bytes` off the front, or returns 0 if there are fewer.
    Address bump(std::size_t bytes) {
        if (size() < bytes) {
            return 0;
        }
        start += bytes;
        return start - bytes;
    }
};

} // namespace tenure::detail
