#include "threads/signal_turn.hpp"

#include "os/process_wide.hpp"

namespace tenure::detail {
namespace {

/// How many SignalTurns of this copy exist. While any does, the copy holds the process's lock.
constinit std::atomic<unsigned> turn_sharers{0};
/// Lets one thread of this copy at a time queue for that lock, so that the others can join it.
constinit std::mutex turn_queue;
constinit std::atomic<TurnLock*> process_turn{nullptr};

bool join_turn() {
    unsigned sharers = turn_sharers;
    while (sharers != 0 && !turn_sharers.compare_exchange_weak(sharers, sharers + 1)) {
    }
    return sharers != 0;
}

} // namespace

SignalTurn::SignalTurn() {
    static_assert(sizeof(TurnLock) <= static_cast<std::size_t>(os::SharedPart::signal_handlers));
    TurnLock& turn = os::process_wide<TurnLock, os::SharedPart::signal_turn>();
    process_turn = &turn;
    const std::lock_guard lock{turn_queue};
    // Joining while another copy waits could keep it waiting for ever.
    if (turn.is_wanted() || !join_turn()) {
        turn.lock();
        turn.hand_over(); // whichever sharer is last unlocks it
        turn_sharers = 1;
    }
}

SignalTurn::~SignalTurn() {
    if (--turn_sharers == 0) {
        TurnLock& turn = *process_turn;
        turn.take_over();
        turn.unlock();
    }
}

// The thread that forks holds no turn, and is the child's only thread, so the child starts with
// none held.
void SignalTurn::prepare_fork(ForkPlan& plan) {
    plan.renew(turn_sharers);
    plan.renew(turn_queue);
    plan.in_child([] {
        if (TurnLock* const turn = process_turn) {
            std::construct_at(turn);
        }
    });
}

} // namespace tenure::detail
