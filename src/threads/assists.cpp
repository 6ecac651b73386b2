#include "threads/assists.hpp"

#include "os/futex.hpp"
#include "os/rules.hpp"

#include <bit>

namespace tenure::detail {

Assists::Invitation::Invitation(Assists& assists, Task task) : assists_{assists} {
    TENURE_RULE(assists_.state_ == 0, "helpers are invited to one task at a time");
    assists_.task_ = task;
    assists_.state_ = open_bit;
}

Assists::Invitation::~Invitation() {
    assists_.state_ &= ~open_bit;
    for (os::Backoff backoff; assists_.state_ != 0;) {
        backoff.wait();
    }
}

bool Assists::help_until(Instant deadline) {
    offered_ = true;
    for (std::uint32_t state = state_; (state & open_bit) != 0;) {
        const auto seat = static_cast<unsigned>(std::countr_one(state));
        if (seat >= seats) {
            break;
        }
        if (state_.compare_exchange_weak(state, state | 1U << seat)) {
            task_(seat, [deadline] { return Clock::now() >= deadline; });
            state_ &= ~(1U << seat);
            return true;
        }
    }
    return false;
}

} // namespace tenure::detail
