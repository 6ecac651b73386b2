#pragma once

#include "spaces/space.hpp"

namespace tenure::detail {

/// Memory that one thread has taken from a Space, to allocate from without the lock.
class LocalBuffer {
public:
    /// Returns 0 if the buffer is too small.
    Address bump(std::size_t bytes) { return free_.bump(bytes); }

    /// Allocates after bump() has failed. `take(least, wanted)` gets memory from `space`.
    template <class Take>
    Address refill(Space& space, std::size_t bytes, std::size_t buffer_bytes, Take&& take) {
        if (bytes > buffer_bytes / 4) {
            return take(bytes, bytes).start;
        }
        retire();
        space_ = &space;
        free_ = take(bytes, buffer_bytes);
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

    /// Makes the rest walkable, and gives it back.
    void retire() {
        if (space_ != nullptr) {
            std::exchange(space_, nullptr)->give_back(free_);
        }
    }

    [[nodiscard]] std::size_t remaining() const { return free_.size(); }

private:
    Address start_ = 0; ///< a recorded object start, so no object may reach across it
    Span free_;
    Space* space_ = nullptr;
};

} // namespace tenure::detail
