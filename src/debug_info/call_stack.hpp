#pragma once

#include "os/address.hpp"

#include <array>

namespace tenure::detail {

/// The return addresses of the calling thread's frames, innermost first.
class CallStack {
public:
    static constexpr std::size_t max_frames = 256;

    /// Starts with the caller's frame. `own_stack` is the thread's, or empty if that is not known.
    /// The caller may be running on another.
    explicit CallStack(Span own_stack);

    [[nodiscard]] std::span<const Address> frames() const { return {frames_.data(), size_}; }

    /// Leaves out the calls between two from the same place. Each that remains was really made by
    /// the function of the next frame.
    void fold_recursion();

private:
    struct Registers {
        Address instruction;
        Address stack_pointer;
        Address frame_pointer;
    };

    /// Returns false if it has stopped short of the outermost frame.
    bool walk(Registers frame, Span readable);
    void unwind_from(Address instruction);

    std::size_t size_ = 0;
    std::array<Address, max_frames> frames_; ///< only the first `size_` are set
};

} // namespace tenure::detail
