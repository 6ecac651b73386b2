#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace tenure::remote::detail {

/// 128 bits from the kernel's generator.
struct Secret {
    /// Throws std::system_error.
    static Secret fresh();

    [[nodiscard]] std::string_view view() const { return {bytes.data(), bytes.size()}; }

    /// Takes the same time wherever they differ.
    [[nodiscard]] bool matches(const Secret& other) const;

    std::array<char, 16> bytes{};
};

/// Says where a shared object is listed. A later object in that place has another secret.
struct Token {
    static std::optional<Token> parse(std::string_view text);
    [[nodiscard]] std::string text() const;

    std::uint32_t slot = 0;
    Secret secret;
};

} // namespace tenure::remote::detail
