#pragma once

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace inputs {

/// The same numbers with every standard library, so that a checksum can be compared.
class Dice {
public:
    /// From 0 to `sides` - 1.
    int roll(int sides) {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<int>((state_ >> 32) * static_cast<std::uint64_t>(sides) >> 32);
    }

private:
    std::uint64_t state_ = 1;
};

inline int count_from(std::string_view argument) {
    int count = 0;
    const char* const end = argument.data() + argument.size();
    if (std::from_chars(argument.data(), end, count).ptr != end || count < 1) {
        throw std::invalid_argument{"'" + std::string{argument} + "' is not a count of 1 or more"};
    }
    return count;
}

} // namespace inputs
