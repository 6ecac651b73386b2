#pragma once

#include <atomic>

namespace tenure::detail {

/// Decides the race between the end of a marking and a thread that reads a cell whose target is not
/// marked: either the thread revives the object and the marking goes on, or it gets null.
class WeakGate {
public:
    /// Before the handshakes that look for more work.
    void prepare_to_close() { state_ = State::closing; }

    /// After they have found none. Fails if a thread has revived an object since.
    [[nodiscard]] bool try_close() {
        State expected = State::closing;
        return state_.compare_exchange_strong(expected, State::closed);
    }

    /// Once the dead targets are cleared, and no thread still holds one of their words.
    void open() { state_ = State::open; }

    [[nodiscard]] bool is_closed() const { return state_ == State::closed; }

    /// For a barrier, which shades the object before its thread checks in again.
    [[nodiscard]] bool try_revive() {
        State seen = state_;
        return seen == State::open ||
               (seen == State::closing &&
                (state_.compare_exchange_strong(seen, State::open) || seen == State::open));
    }

private:
    enum class State { open, closing, closed };
    std::atomic<State> state_{State::open};
};

} // namespace tenure::detail
