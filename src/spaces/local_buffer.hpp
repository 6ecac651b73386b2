#pragma once

#include "spaces/space.hpp"

namespace tenure::detail {

/// Memory that one thread has taken from a Space, to allocate from by bumping a pointer: a TLAB for
/// objects that never move, or a worker's buffer for copies (a PLAB).
class LocalBuffer {
public:
    /// Returns 0 if the buffer is too small.
    Address bump(std::size_t bytes) { return free_.bump(bytes); }

    /// Allocates after bump() has failed. `take(least, wanted)` gets memory from `space`.
    ///
    /// Buffers start at `buffer_bytes`. They double as a thread keeps coming back, but the one that
    /// it leaves unfinished is never more than a small part of what it has used.
    template <class Take>
    Address refill(Space& space, std::size_t bytes, std::size_t buffer_bytes, Take&& take) {
        if (bytes > buffer_bytes / 4) {
            return take(bytes, bytes).start;
        }
        give_back_rest();
        space_ = &space;
        const std::size_t earned = std::bit_floor(taken_bytes_ / 32);
        free_ = take(bytes, std::clamp(earned, buffer_bytes, 16 * buffer_bytes));
        taken_bytes_ += free_.size();
        start_ = free_.start;
        return bump(bytes);
    }

    Address allocate(Space& space, std::size_t bytes, std::size_t buffer_bytes) {
        if (const Address start = bump(bytes)) [[likely]] {
            return start;
        }
        return refill(space, bytes, buffer_bytes, [&](std::size_t least, std::size_t wanted) {
            return space.take(least, wanted);
        });
    }

    /// Takes back the latest allocation, which nobody else has seen.
    void undo(Space& space, Span allocation) {
        if (allocation.end == free_.start && allocation.start >= start_) {
            free_.start = allocation.start;
        } else {
            space.give_back(allocation);
        }
    }

    /// Turns the unused part into a filler, and gives it back to its Space.
    void retire() {
        give_back_rest();
        taken_bytes_ = 0;
    }

    [[nodiscard]] Span rest() const { return free_; }
    [[nodiscard]] std::size_t remaining() const { return free_.size(); }

private:
    void give_back_rest() {
        if (space_ != nullptr) {
            std::exchange(space_, nullptr)->give_back(free_);
        }
    }

    std::size_t taken_bytes_ = 0; ///< in buffers, since retire()
    Address start_ = 0;           ///< a recorded object start, so no object may reach across it
    Span free_;
    Space* space_ = nullptr;
};

} // namespace tenure::detail
