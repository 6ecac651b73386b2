#pragma once

#include "threads/fork_plan.hpp"

namespace tenure::detail {

/// A scope in which this copy of the library, and no other in the process, may use stop signals.
///
/// Without it, two plug-ins could each stop a thread that the other waits for, or stop each other's
/// collectors. The heaps of one copy share a turn: there a thread runs in only one heap at a time,
/// and is suspended before it collects.
class SignalTurn {
public:
    /// The caller is not a running mutator. The first use may throw std::system_error.
    SignalTurn();
    ~SignalTurn();
    SignalTurn(const SignalTurn&) = delete;
    SignalTurn& operator=(const SignalTurn&) = delete;

    static void prepare_fork(ForkPlan& plan);
};

} // namespace tenure::detail
