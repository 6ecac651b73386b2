#pragma once

#include <atomic>

namespace tenure::detail {

/// Decides the race between the end of a marking and a thread that reads a cell whose target is not
/// marked. That target may be dead, or alive and not yet found.
///
/// | State   | Such a reader                                                        |
/// | open    | revives the target: it shades it, and the marking goes on            |
/// | closing | does the same and reopens the gate, so this attempt to end fails     |
/// | sealed  | waits until the target is marked or the gate is closed               |
/// | closed  | gets null: the marking has ended, so the target is dead              |
///
/// Readers could reopen the gate for as long as they find dead targets, so after a few rounds it is
/// sealed. What they have revived by then is finite, and the marking ends once that is traced.
///
/// All but the readers' functions are for the thread that leads the marking.
class WeakGate {
public:
    static constexpr unsigned most_unsealed_rounds = 3;

    enum class Verdict { revive, wait, too_late };

    /// Ends revival for this marking.
    void seal() { state_ = State::sealed; }

    /// Before each round of handshakes that looks for more work.
    void prepare_to_close() {
        const bool seals = state_ == State::sealed || ++rounds_ > most_unsealed_rounds;
        state_ = seals ? State::sealed : State::closing;
    }

    /// After a round has found none. Fails if a thread has revived an object since it began.
    [[nodiscard]] bool try_close() {
        State seen = state_;
        return seen != State::open && state_.compare_exchange_strong(seen, State::closed);
    }

    /// Once the dead targets are cleared, and no thread still holds one of their words.
    void open() {
        rounds_ = 0;
        state_ = State::open;
    }

    [[nodiscard]] bool is_closed() const { return state_ == State::closed; }

    /// For a reader. One that may revive shades the object before its thread checks in again.
    [[nodiscard]] Verdict ask_to_revive() {
        State seen = state_;
        while (seen == State::closing && !state_.compare_exchange_weak(seen, State::open)) {
        }
        if (seen == State::sealed) {
            return Verdict::wait;
        }
        return seen == State::closed ? Verdict::too_late : Verdict::revive;
    }

private:
    enum class State { open, closing, sealed, closed };

    std::atomic<State> state_{State::open};
    unsigned rounds_ = 0;
};

} // namespace tenure::detail
