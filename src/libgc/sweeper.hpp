#pragma once

#include "libgc/spans.hpp"

namespace tenure::detail::libgc {

/// Frees the slots that a marking has left white, a few spans at each refill. It reads bitmaps,
/// not objects. A sweep ends before the next marking starts.
class Sweeper {
public:
    Sweeper(const ArenaView& arena, Spans& spans, bool poisons)
        : arena_{arena}, spans_{spans}, poisons_{poisons} {}

    void begin();
    /// Sweeps some microseconds' worth.
    void step();
    void finish();

    [[nodiscard]] bool has_work() const { return left_[0].any() || left_[1].any(); }

private:
    struct Blocks {
        [[nodiscard]] bool any() const { return next < end; }
        BlockIndex next = 0;
        BlockIndex end = 0;
    };

    void sweep(BlockIndex span);
    /// Returns those of the `dead` slots that the kind's disclaim procedure lets go.
    std::uint64_t disclaim(BlockIndex span, std::size_t word, std::uint64_t dead) const;
    void poison(BlockIndex span, std::size_t word, std::uint64_t dead) const;

    const ArenaView& arena_;
    Spans& spans_;
    const bool poisons_;
    std::array<Blocks, 2> left_{}; ///< in each zone
};

} // namespace tenure::detail::libgc
