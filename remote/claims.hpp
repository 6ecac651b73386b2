#pragma once

#include "protocol.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <stop_token>
#include <unordered_map>
#include <vector>

namespace tenure::remote::detail {

/// The tokens that a client has stubs for, and what the server has yet to be told of them.
///
/// No thread that a pause can stop takes the lock, so the lease is renewed during pauses too: an
/// attached caller is inside Blocking.
class Claims {
public:
    enum class Standing : std::uint8_t {
        to_dirty, ///< the server may not hold it
        held,
        to_clean, ///< the server may still hold it
        lost,
    };
    using Batch = std::vector<std::string>;

    void add_stub(const std::string& token);
    void remove_stub(const std::string& token);
    [[nodiscard]] bool is_lost(const std::string& token);
    [[nodiscard]] grpc::Status wait_until_answered(Clock::duration timeout);

    /// Until the server holds something that there are stubs for. Returns false when it is to stop.
    bool wait_for_stubs(const std::stop_token& stop);

    /// No lease will be kept from now on.
    void close();

    // For the one thread that calls the server.

    /// Waits until there are changes to send and `changes_at` has come, or a lease is needed and
    /// `renewal_at` has. Returns false when it is to stop.
    bool wait_for_work(const std::stop_token& stop, Clock::time_point changes_at,
                       Clock::time_point renewal_at);

    /// The oldest of those to dirty or to clean.
    Batch take(Standing standing, std::size_t most);
    void put_back(Standing standing, Batch batch);
    void note_dirtied(const Batch& batch, std::span<const std::uint32_t> unknown_positions);
    void note_cleaned(const Batch& batch);

    /// After each call. `lease` is the length that the server grants.
    void note_success(Clock::duration lease);
    void note_failure(const grpc::Status& status);

    [[nodiscard]] bool has(Standing standing);
    [[nodiscard]] bool has_stubs();

    /// All that was held is to be dirtied again. Returns whether any of that has a stub.
    bool note_lease_ended();
    [[nodiscard]] bool has_to_dirty_again();

    /// Only while there is no lease: forgets the claims that have no stub.
    void forget_dropped();

private:
    struct Claim {
        std::size_t stubs = 0;
        Standing standing = Standing::to_dirty;
        Clock::duration dropped_at{}; ///< when its last stub died, in time_in_contact()
    };
    using Table = std::unordered_map<std::string, Claim>;

    struct Drop {
        std::string token;
        Clock::duration at;
    };

    std::size_t& count_of(Standing standing) { return counts_[static_cast<std::size_t>(standing)]; }
    std::deque<std::string>& queue_of(Standing standing) {
        return standing == Standing::to_dirty ? to_dirty_ : to_clean_;
    }
    /// The end of the table unless `token` has that standing.
    Table::iterator find(const std::string& token, Standing standing);
    void change(Table::iterator entry, Standing standing);
    void erase(Table::iterator entry);

    /// Runs only while calls succeed. When this client cannot reach the server, one that it has
    /// passed a token to may not be able to either.
    [[nodiscard]] Clock::duration time_in_contact() const;

    std::mutex lock_;
    std::condition_variable_any has_work_;
    std::condition_variable_any answered_;
    Table claims_;
    std::array<std::size_t, 4> counts_{};
    std::size_t stubs_ = 0;
    std::size_t to_dirty_again_ = 0; ///< at most this many of the first to dirty were once held
    bool is_closed_ = false;
    grpc::Status failure_; ///< the latest, until a Dirty call has added tokens

    // These three may list a claim that has changed since.
    std::deque<std::string> to_dirty_;
    std::deque<std::string> to_clean_;
    std::deque<Drop> drops_; ///< each is cleaned a lease later

    Clock::duration lease_{};
    Clock::time_point last_success_ = Clock::now();
    Clock::duration contact_until_then_{};
};

} // namespace tenure::remote::detail
