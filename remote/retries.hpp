#pragma once

#include "protocol.hpp"

#include <random>

namespace tenure::remote::detail {

/// How long a client waits and how much it sends, by how its calls have fared.
class Retries {
public:
    [[nodiscard]] bool is_failing() const { return failures_ != 0; }
    void note_success() { failures_ = 0; }

    /// The wait before the next try. It is random, so that clients which have failed together do
    /// not retry together.
    Clock::duration note_failure(Clock::duration lease) {
        const Clock::duration most = std::min(doubled(std::chrono::milliseconds{10}), lease / 8);
        ++failures_;
        return most - Clock::duration{
                          std::uniform_int_distribution<Clock::rep>{0, most.count() / 2}(random_)};
    }

    /// Until a server has answered, its lease may be short, or it may be far away.
    [[nodiscard]] Clock::duration timeout(Clock::duration lease, bool is_lease_known) const {
        return is_lease_known ? std::min(lease / 4, longest_wait) : doubled(lease / 4);
    }

    // A host may limit the size of messages, and a server may have room for part of a batch.

    [[nodiscard]] std::size_t batch_size() const { return batch_size_; }
    void note_accepted() { batch_size_ = std::min(2 * batch_size_, max_tokens_per_call); }
    void note_too_large(std::size_t tokens) { batch_size_ = std::max<std::size_t>(tokens / 2, 1); }

private:
    static constexpr Clock::duration longest_wait = std::chrono::seconds{10};

    [[nodiscard]] Clock::duration doubled(Clock::duration first) const {
        return std::min(first * (1 << std::min(failures_, 16U)), longest_wait);
    }

    unsigned failures_ = 0; ///< in a row
    std::size_t batch_size_ = max_tokens_per_call;
    std::minstd_rand random_{std::random_device{}()};
};

} // namespace tenure::remote::detail
