#pragma once

#include "support.hpp"

#include <string>

namespace tenure::test {

/// Starts the library of a process from in_own_process(), with these flags and a log.
void start_with(const std::string& flags);
std::string log_so_far();

/// A concurrent marking that has done all it can without a pause. Collections are disabled
/// meanwhile, so the test can change the heap behind the marker's back.
class HeldMarking {
public:
    HeldMarking();
    HeldMarking(const HeldMarking&) = delete;
    HeldMarking& operator=(const HeldMarking&) = delete;
    ~HeldMarking() = default;

    /// Ends the marking, and then sweeps and reuses whatever it has freed.
    void finish();
};

/// False where the kernel cannot track writes, so that there is no marking to hold.
[[nodiscard]] bool can_mark_concurrently();

/// An object with a slot for each of `many` leaves, which is neither a root nor on a stack.
void** new_holder(Roots& roots);

} // namespace tenure::test
