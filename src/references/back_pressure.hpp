#pragma once

#include "os/clock.hpp"
#include "os/relaxed.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tenure::detail {

/// Decides when a thread that makes something to finalize waits for the finalizer thread.
///
/// While the queue is long, each new object must be paid for by two finished tasks, so the queue
/// shrinks. But a destructor may need a lock that the maker holds, and then waiting is futile. So
/// each wait is short, and the more waits in a row see no progress, the more objects pass after
/// each without one. Any thread may call; races cost only accuracy.
///
/// Quick destructors mostly call free, which is several times slower while a maker calls malloc for
/// the same arena. Their queue is soon gone, so the price is then high enough to let it run alone.
class BackPressure {
public:
    static constexpr Duration longest_wait = std::chrono::milliseconds{2};
    static constexpr std::uint64_t tolerated_tasks = 1024;

    /// The count of done tasks that the maker of `count` objects should wait for, if any.
    std::optional<std::uint64_t> admit(std::uint32_t count, std::uint64_t queued,
                                       std::uint64_t done) {
        if (queued <= done + tolerated_tasks || (passes_ > 0 && (passes_ -= count) >= 0)) {
            return {};
        }
        const std::uint64_t price = price_;
        const std::uint64_t most_credit = price == usual_price ? 1024 : 16384;
        raise_to(demanded_, done - std::min(done, most_credit));
        if ((demanded_ += price * count) <= done) {
            return {};
        }
        // Waiting for more than is owed buys credit, so that most objects need no wait.
        return std::min(queued - tolerated_tasks, done + most_credit);
    }

    /// After a wait, with the counts of done tasks at its start and its end.
    void waited(std::uint64_t done_before, std::uint64_t done, Duration time) {
        const auto tasks = static_cast<Duration::rep>(done - done_before);
        price_ = time < tasks * quick_task ? quick_price : usual_price;
        demanded_ = std::min(demanded_.load(), done); // a debt is forgiven
        const std::int64_t last = last_passes_;
        last_passes_ = done != done_before ? last / 2 : std::min(last + last / 16 + 1, most_passes);
        passes_ = done != done_before ? 0 : last_passes_.load();
    }

private:
    static constexpr std::uint64_t usual_price = 2;
    static constexpr std::uint64_t quick_price = 256;
    static constexpr Duration quick_task = std::chrono::nanoseconds{500};
    static constexpr std::int64_t most_passes = 8192;

    std::atomic<std::uint64_t> demanded_{0}; ///< the done tasks that makers have spent
    std::atomic<std::uint64_t> price_{usual_price};
    std::atomic<std::int64_t> passes_{0};
    std::atomic<std::int64_t> last_passes_{0};
};

} // namespace tenure::detail
