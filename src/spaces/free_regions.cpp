#include "spaces/free_regions.hpp"

#include <bit>

namespace tenure::detail {

FreeRegions::FreeRegions(std::size_t count) : free_{count, "the set of free regions"} {
    free_.set(0, count);
}

std::optional<std::size_t> FreeRegions::claim_one(const AtomicBits& preferred) {
    for (std::size_t word = 0; word * 64 < free_.size(); ++word) {
        while (const std::uint64_t bits = free_.word(word) & preferred.word(word)) {
            const std::size_t index = word * 64 + static_cast<unsigned>(std::countr_zero(bits));
            if (claim(index, index + 1)) {
                return index;
            }
        }
    }
    return claim_run(1);
}

std::optional<std::size_t> FreeRegions::claim_run(std::size_t length) {
    for (;;) {
        const std::optional<std::size_t> first = find_run(length);
        if (!first || claim(*first, *first + length)) {
            return first;
        }
    }
}

std::optional<std::size_t> FreeRegions::find_run(std::size_t length) const {
    for (std::size_t from = 0;;) {
        const std::size_t first = free_.find(from, free_.size(), true);
        if (first + length > free_.size()) {
            return {};
        }
        from = free_.find(first, first + length, false);
        if (from == first + length) {
            return first;
        }
    }
}

std::size_t FreeRegions::end_of_claimed() const {
    std::size_t end = 0;
    for (std::size_t claimed = free_.find(0, free_.size(), false); claimed < free_.size();
         claimed = free_.find(end, free_.size(), false)) {
        end = free_.find(claimed + 1, free_.size(), true);
    }
    return end;
}

} // namespace tenure::detail
