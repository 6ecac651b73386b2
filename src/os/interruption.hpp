#pragma once

#include "os/address.hpp"

#include <array>
#include <optional>
#include <span>

namespace tenure::detail::os {

/// What tells one call of the kernel from another, as far as can be seen from outside its thread.
struct SystemCall {
    Address stack_pointer = 0;
    Address return_address = 0;
    std::optional<Address> first_argument;
};

/// The state of the code that a signal interrupted, read from the kernel's signal frame.
class Interruption {
public:
    /// `context` is a handler's third argument. See is_exact().
    Interruption(const void* context, bool exact) : context_{context}, exact_{exact} {}

    /// Call it once before the first signal.
    static void learn_frame_layout();

    /// False under ThreadSanitizer, which may run the handler long after the signal, and under
    /// Valgrind, which leaves registers out. Then the handler's own stack must be scanned whole.
    [[nodiscard]] bool is_exact() const { return exact_; }

    [[nodiscard]] std::span<const Address> registers() const;
    [[nodiscard]] Address instruction() const;
    [[nodiscard]] Address stack_pointer() const;

    /// The lowest address in use: on x86-64 a leaf function may use the red zone below its frame.
    [[nodiscard]] Address lowest_live_address() const;

    /// The parts of the frame that hold vector registers. The kernel never writes what lies between
    /// them, so that holds stale words.
    using VectorState = std::array<Span, 6>;
    [[nodiscard]] VectorState vector_registers() const;

    /// Whether the interrupted code was itself a handler on the alternate signal stack.
    [[nodiscard]] bool was_on_alternate_stack() const;

    /// The call that the signal cut short or that will be restarted, if there is one.
    [[nodiscard]] std::optional<SystemCall> system_call() const;

private:
    const void* context_;
    bool exact_;
};

} // namespace tenure::detail::os
