#pragma once

#include "runtime/heap_state.hpp"
#include "support/objects.hpp"
#include "threads/attachments.hpp"

#include <condition_variable>

// The waits on this page hide the caller's stack unless told otherwise, as Stacks::ignore does, so
// no stale word pins an object that a test expects to move. Read pointers from Roots after each.

namespace tenure::test {

using detail::Phase;

inline constexpr std::chrono::seconds patience{60};

inline detail::HeapCore& internals(const Heap& heap) { return detail::HeapState::core_of(heap); }

/// Whether `condition` comes true before patience runs out.
inline bool eventually(const std::function<bool()>& condition) {
    const detail::Instant deadline = detail::Clock::now() + patience;
    while (!condition()) {
        if (detail::Clock::now() > deadline) {
            return false;
        }
        const detail::Suspension suspension{false};
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    return true;
}

enum class Starter { collect_young, collect, director };

/// A cycle that goes only as far as it is told. It begins with the first aim_at() or run_to().
class HeldCycle {
public:
    HeldCycle(Heap& heap, Starter starter, Stacks stacks = Stacks::ignore)
        : heap_{heap}, starter_{starter}, scan_{stacks == Stacks::scan} {
        const detail::Suspension suspension{scan_};
        internals(heap).phase_hook.set([gate = gate_](Phase phase) {
            std::unique_lock lock{gate->mutex};
            if (gate->target == phase && !gate->held) {
                const unsigned turn = gate->turn;
                gate->held = true;
                gate->changed.notify_all();
                gate->changed.wait(lock, [&] { return gate->turn != turn; });
            }
        });
    }
    ~HeldCycle() { finish(); }
    HeldCycle(const HeldCycle&) = delete;
    HeldCycle& operator=(const HeldCycle&) = delete;

    /// Returns once the cycle is held at its next `phase`.
    void run_to(Phase phase) {
        const detail::Suspension suspension{scan_};
        aim_at(phase);
        wait();
    }

    /// The first half of run_to().
    void aim_at(Phase phase) {
        release(phase);
        if (starter_ != Starter::director && !thread_.joinable()) {
            thread_ = std::jthread{
                [this] { starter_ == Starter::collect ? heap_.collect() : heap_.collect_young(); }};
        }
    }

    /// The second half.
    void wait() {
        const detail::Suspension suspension{scan_};
        std::unique_lock lock{gate_->mutex};
        if (!gate_->changed.wait_for(lock, patience, [&] { return gate_->held; })) {
            throw std::runtime_error{"the cycle did not reach the phase"};
        }
    }

    [[nodiscard]] bool is_held() const {
        const std::lock_guard lock{gate_->mutex};
        return gate_->held;
    }

    /// Lets the cycle go, and waits for its end unless it is the director's.
    void finish() {
        const detail::Suspension suspension{scan_};
        release({});
        thread_ = {};
    }

private:
    /// Shared with the hook, which outlives this object.
    struct Gate {
        std::mutex mutex;
        std::condition_variable changed;
        std::optional<Phase> target;
        unsigned turn = 0;
        bool held = false;
    };

    void release(std::optional<Phase> next) {
        const std::lock_guard lock{gate_->mutex};
        gate_->target = next;
        gate_->held = false;
        ++gate_->turn;
        gate_->changed.notify_all();
    }

    Heap& heap_;
    const Starter starter_;
    const bool scan_;
    const std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
    std::jthread thread_;
};

} // namespace tenure::test
