#include "token.hpp"

#include "protocol.hpp"

#include <absl/strings/escaping.h>

#include <bit>
#include <system_error>
#include <unistd.h>

namespace tenure::remote::detail {

using TokenBytes = std::array<char, token_length / 2>;

Secret Secret::fresh() {
    Secret secret;
    if (getentropy(secret.bytes.data(), secret.bytes.size()) != 0) {
        throw std::system_error{errno, std::generic_category(), "tenure: cannot make a secret"};
    }
    return secret;
}

bool Secret::matches(const Secret& other) const {
    using Halves = std::array<std::uint64_t, 2>;
    const auto [low, high] = std::bit_cast<Halves>(bytes);
    const auto [other_low, other_high] = std::bit_cast<Halves>(other.bytes);
    return ((low ^ other_low) | (high ^ other_high)) == 0;
}

std::optional<Token> Token::parse(std::string_view text) {
    if (!is_token(text)) {
        return std::nullopt;
    }
    TokenBytes bytes{};
    absl::HexStringToBytes({text.data(), text.size()}).copy(bytes.data(), bytes.size());
    return std::bit_cast<Token>(bytes);
}

std::string Token::text() const {
    const auto bytes = std::bit_cast<TokenBytes>(*this);
    return absl::BytesToHexString({bytes.data(), bytes.size()});
}

} // namespace tenure::remote::detail
