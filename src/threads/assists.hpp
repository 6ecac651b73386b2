#pragma once

#include "os/callback.hpp"
#include "os/clock.hpp"

#include <atomic>

namespace tenure::detail {

/// Lets a thread of the program that would have to wait for a collector's task work on it instead,
/// for a limited time. Go calls that a mutator assist.
class Assists {
public:
    /// The most threads that help at once.
    static constexpr unsigned seats = 4;

    /// Works until nothing is left to claim, or until `time_is_up` says so. No two helpers have the
    /// same `seat` at once.
    using Task = Callback<void(unsigned seat, const Callback<bool()>& time_is_up)>;

    /// While it lives, helpers may run `task`. Its end waits for those that are inside. There is
    /// one at a time.
    class Invitation {
    public:
        Invitation(Assists& assists, Task task);
        ~Invitation();
        Invitation(const Invitation&) = delete;
        Invitation& operator=(const Invitation&) = delete;

    private:
        Assists& assists_;
    };

    /// For a thread that is not a running mutator. Returns false if there is no task or no seat.
    bool help_until(Instant deadline);

    /// Whether a thread has come to help since forget_offers(). A task that is faster when it is
    /// not shared invites helpers only then.
    [[nodiscard]] bool has_offers() const { return offered_; }
    void forget_offers() { offered_ = false; }

private:
    static constexpr std::uint32_t open_bit = 1U << seats;

    Task task_;
    std::atomic<std::uint32_t> state_{0}; ///< a bit for each seat that is taken, and open_bit
    std::atomic<bool> offered_{false};
};

} // namespace tenure::detail
