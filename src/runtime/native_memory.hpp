#pragma once

#include "heap/heap_core.hpp"
#include "os/clean_stack.hpp"
#include "os/resident.hpp"
#include "references/resident_policy.hpp"
#include "runtime/background_collection.hpp"
#include "threads/turn_lock.hpp"

#include <memory>
#include <optional>

namespace tenure::detail {

/// What a heap's ExternalMemory objects declare. One of them may outlive the heap.
struct ExternalAccount {
    static constexpr std::size_t least_growth = 64 * mib;

    std::atomic<std::size_t> bytes{0};
    std::atomic<std::size_t> added{0}; ///< the total ever declared; it never falls
    std::atomic<std::size_t> limit{least_growth};
};

/// Collects when memory outside the heap grows, since dead objects may own it: memory that they
/// declare with ExternalMemory, and memory that they do not. The caller is a running mutator.
///
/// Any make() may notice undeclared growth, so that collection runs in the background.
///
/// The collection frees nothing until its destructors have run, and they may need a lock that the
/// caller holds. So a thread waits only briefly for them, and again as memory goes on growing. Only
/// once it has grown by an eighth of the machine's memory does a thread wait as it would for a full
/// heap.
class NativeMemory {
public:
    explicit NativeMemory(HeapCore& core)
        : core_{core}, background_{core, Cause::external_memory} {}

    /// The most owners that a thread should make between two calls of notice_owners().
    [[nodiscard]] std::uint32_t report_interval() const { return report_interval_; }

    /// For new objects with a destructor or finalizer. `unreported` is the thread's own count.
    void notice_owners(std::uint32_t count, std::uint32_t& unreported) {
        unreported += count;
        if (collects_ &&
            (unreported >= report_interval_ || os::coarse_time() != last_reading_.load())) {
            // It may collect, and stale words in its frames would then keep garbage alive.
            os::call_on_clean_stack<report>(this, std::exchange(unreported, 0));
        }
    }

    /// For a thread that has taken the account past its limit.
    void notice_declared_growth();

    /// The caller is not a running mutator.
    void stop() { background_.stop(); }

    void prepare_fork(ForkPlan& plan);

    const std::shared_ptr<ExternalAccount> account = std::make_shared<ExternalAccount>();

private:
    enum class Wait { none, briefly, patiently };

    /// A collection whose destructors may not have run yet.
    struct Unsettled {
        std::uint64_t tasks_before = 0; ///< the finalizers' count of finished ones, at its start
        std::int64_t bytes = 0;         ///< the memory at that time, or at the last patient wait
    };

    static void report(NativeMemory* self, std::uint32_t count) { self->report_owners(count); }
    void report_owners(std::uint32_t count);
    Wait check_resident();
    Wait check_declared();
    [[nodiscard]] ResidentPolicy::Reading read_resident() const;
    Wait wait_for(Unsettled& collection, std::int64_t bytes) const;
    void wait(Wait how);

    HeapCore& core_;
    const bool collects_ = core_.config.descriptor().collects();
    BackgroundCollection background_;
    std::atomic<Duration> last_reading_{Duration{}};
    std::atomic<std::uint32_t> report_interval_{1};
    std::atomic<std::uint64_t> owner_limit_{UINT64_MAX};
    alignas(cache_line_bytes) std::atomic<std::uint64_t> owners_{0};

    TurnLock turn_; ///< guards the rest, and is held while declared memory is collected
    std::optional<ResidentPolicy> policy_;
    std::optional<Unsettled> for_resident_;
    /// Memory has grown by another allowance since that collection began, so every maker waits
    /// briefly.
    bool outruns_collection_ = false;
    std::optional<Unsettled> for_declared_;
    std::uint64_t tasks_for_declared_ = 0; ///< the count that includes its destructors
    std::size_t added_at_collection_ = 0;
};

} // namespace tenure::detail
