#pragma once

#include "lock_census.hpp"

#include "os/work_probe.hpp"

#include <array>
#include <atomic>
#include <span>
#include <vector>

namespace scaling {

using tenure::detail::Duration;
using tenure::detail::Instant;

/// Processor time that one thread spent alone between two boundaries, or all workers in one task.
struct Stretch {
    int thread = 0; ///< the one that was alone, or that offered the task
    Instant end;
    const char* task = nullptr; ///< the function that offered it
    Duration total{};
    /// What more workers could not shorten. For a task, that is its largest piece, or the time for
    /// which its workers held one lock if that is more.
    Duration serial{};
    Duration largest_piece{};
};

/// The name of what a thread did for a while.
struct Label {
    int thread = 0;
    Instant start;
    Instant end;
    std::string_view name;
    bool is_step = false;
};

/// Records to which any thread can add with no lock and no malloc, as it must in a pause.
template <class Record>
class Log {
public:
    void add(const Record& record) {
        if (const std::size_t index = count_++; index < records_.size()) {
            records_[index] = record;
        }
    }

    [[nodiscard]] bool has_overflowed() const { return count_ > records_.size(); }

    /// No thread is adding, and none has overflowed it.
    [[nodiscard]] std::span<const Record> all() const { return {records_.data(), count_}; }

private:
    std::vector<Record> records_ = std::vector<Record>(std::size_t{1} << 20);
    std::atomic<std::size_t> count_{0};
};

/// Divides the collector's processor time into stretches, by each thread's own clock. It is the
/// library's probe for as long as it lives, and must outlive the heaps.
class Ledger final : public tenure::detail::WorkProbe {
public:
    using ThreadClock = Duration (*)();

    /// `reading_cost` is what the clock shows between two readings in a row. It is never charged.
    Ledger(ThreadClock clock, Duration reading_cost);
    ~Ledger();
    Ledger(const Ledger&) = delete;
    Ledger& operator=(const Ledger&) = delete;

    /// The caller is a thread of the program, as is the one that made the ledger. All the time of
    /// any other is the collector's.
    void enter_program();

    /// Whether the thread with this id is the program's, or only helps in tasks.
    [[nodiscard]] bool is_program_or_helper(int thread) const;

    // For the locks of pthreads. A worker's time inside one is charged to that lock too.
    void has_locked(const void* lock, const CallSite& site);
    void will_unlock(const void* lock);

    void begin_collecting() override;
    void end_collecting() override;
    void begin_waiting() override;
    void end_waiting() override;
    void begin_task(const void* pool, const char* function) override;
    void end_task(const void* pool) override;
    void join_task(const void* pool) override;
    void leave_task() override;
    void end_piece() override;
    void mark_boundary() override;
    void name_phase(std::string_view name, Instant start, Instant end) override;
    void name_step(std::string_view name, Duration length) override;
    void count_lock(const void* lock) override;

    Log<Stretch> stretches;
    Log<Label> labels;
    LockCensus locks;

private:
    /// How long each of a few locks was held. A task that takes more has them sharded.
    class HoldTimes {
    public:
        void add(const void* lock, Duration time);
        void add(const HoldTimes& other);
        [[nodiscard]] Duration longest() const;

    private:
        struct Entry {
            const void* lock = nullptr;
            Duration time{};
        };
        std::array<Entry, 64> entries_{};
    };

    /// What one worker, or all of them, did in a task.
    struct Work {
        Duration total{};
        Duration largest_piece{};
        HoldTimes held;
    };

    struct Task {
        std::atomic<const void*> pool{nullptr};
        const char* function = nullptr;
        std::atomic_flag merging;
        Work work;
    };

    struct ThreadState {
        std::atomic<int> id{0};
        std::atomic<bool> is_program{false};
        std::atomic<bool> is_helper{false};
        unsigned collecting = 0; ///< the depths of these scopes
        unsigned waiting = 0;
        unsigned offering = 0;
        Duration last_reading{};
        Duration alone{}; ///< since the last boundary

        Task* task = nullptr; ///< in which it is a worker
        Duration piece{};
        Work work;

        [[nodiscard]] bool is_charged() const {
            return task != nullptr || (is_program ? collecting > 0 : !is_helper);
        }
    };

    ThreadState& own_state();
    Task& task_of(const void* pool);

    /// Reads the clock, and charges the time since the last reading to what the thread was doing.
    void charge(ThreadState& state);
    void end_stretch(ThreadState& state);

    const ThreadClock clock_;
    const Duration reading_cost_;
    const unsigned serial_number_;
    std::vector<ThreadState> threads_ = std::vector<ThreadState>(4096);
    std::atomic<std::size_t> thread_count_{0};
    std::array<Task, 16> tasks_;
};

} // namespace scaling
