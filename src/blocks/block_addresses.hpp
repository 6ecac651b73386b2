#pragma once

#include "blocks/size_classes.hpp"

namespace tenure::detail::blocks {

using BlockIndex = std::size_t;

/// Numbers the blocks of a reserved range.
class BlockAddresses {
public:
    constexpr BlockAddresses() = default;
    explicit BlockAddresses(Span memory) : base_{memory.start}, bytes_{memory.size()} {}

    [[nodiscard]] Span memory() const { return {base_, base_ + bytes_}; }
    [[nodiscard]] std::size_t block_count() const { return bytes_ >> block_shift; }
    [[nodiscard]] bool contains(Address address) const { return address - base_ < bytes_; }
    [[nodiscard]] Address start_of(BlockIndex block) const {
        return base_ + (block << block_shift);
    }
    [[nodiscard]] Span extent_of(BlockIndex first, std::size_t count) const {
        return {start_of(first), start_of(first + count)};
    }
    [[nodiscard]] BlockIndex block_of(Address address) const {
        return (address - base_) >> block_shift;
    }

protected:
    Address base_ = 0;
    std::size_t bytes_ = 0;
};

} // namespace tenure::detail::blocks
