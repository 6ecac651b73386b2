#pragma once

#include "os/address.hpp"

#include <array>
#include <vector>

namespace tenure::detail::os {

/// Reads this process's memory at addresses that may be wild. Only the constructor calls malloc.
class ForeignMemory {
public:
    ForeignMemory();
    ~ForeignMemory();
    ForeignMemory(const ForeignMemory&) = delete;
    ForeignMemory& operator=(const ForeignMemory&) = delete;

    /// 0 if `address` is not aligned or not mapped, or if /proc cannot be read.
    [[nodiscard]] Address word_at(Address address);

    /// Whether `address` is in the machine code of a module.
    [[nodiscard]] bool is_code(Address address) const;

private:
    static constexpr std::size_t block_bytes = 4 * kib;

    std::vector<Span> code_;
    int descriptor_ = -1;
    Address block_start_ = 0;
    std::array<Address, block_bytes / sizeof(Address)> block_{}; ///< the last one that was read
};

} // namespace tenure::detail::os
