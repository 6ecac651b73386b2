#pragma once

#include "os/memory.hpp"

#include <atomic>

namespace tenure::detail {

/// A row of bits, clear at first, that any thread may change without a lock. Ranges are
/// [first, end). Each word changes atomically; a range of several words does not.
class AtomicBits {
public:
    /// Throws std::system_error, naming `purpose`.
    AtomicBits(std::size_t size, const char* purpose);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::uint64_t word(std::size_t index) const { return words_[index]; }
    [[nodiscard]] bool test(std::size_t bit) const { return (word(bit / 64) >> bit % 64 & 1) != 0; }
    [[nodiscard]] std::size_t count(std::size_t first, std::size_t end) const;

    /// The first bit of the range that equals `value`, or `end`.
    [[nodiscard]] std::size_t find(std::size_t first, std::size_t end, bool value) const;

    /// Both return how many bits they changed.
    std::size_t set(std::size_t first, std::size_t end);
    std::size_t clear(std::size_t first, std::size_t end);

    /// Clears the range if all its bits are set. Of threads whose ranges overlap, at most one wins.
    [[nodiscard]] bool clear_if_all_set(std::size_t first, std::size_t end);

private:
    const std::size_t size_;
    os::Mapping mapping_;
    std::atomic<std::uint64_t>* const words_;
};

} // namespace tenure::detail
