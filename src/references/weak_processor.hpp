#pragma once

#include "os/callback.hpp"
#include "references/cell_outbox.hpp"
#include "references/finalizers.hpp"
#include "references/waiters.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

namespace tenure::detail {

/// What a WeakProcessor needs of the collection that it serves.
struct WeakTracer {
    /// Brings a word that is not null up to date. Returns its target if the collection has yet to
    /// find that alive, or else 0. Several threads may call it.
    Callback<Address(Slot)> dead_target;

    /// Queues objects that dead_target() returned for tracing. Only the thread that runs the
    /// processor calls it.
    Callback<void(std::span<const Address>)> keep;

    /// Traces all that is kept, and reports what it finds to the waiters.
    Callback<void()> drain;

    /// Set by young collections: whether the next one must look at this word again.
    Callback<bool(ColouredWord)> is_young{};

    /// Told of each Reference that becomes pending.
    Callback<void(ColouredWord)> on_pending{};
};

/// Decides the fate of the cells in one collection, in java.lang.ref's order of strength:
///
/// 1. begin(): keep what strong cells, fresh soft ones and WeakMap entries hold, or make it wait
///    for its owner and key. The collection then finishes its trace.
/// 2. clear_weak(): clear soft and weak references, and entries.
/// 3. finalize(): queue and trace the dead that have a finalizer, and then those with a destructor.
/// 4. finish(): clear phantom references, free the cells of dead owners, hand over the rest.
///
/// Mutators may make, clear and drop cells meanwhile. Two processors never run a step at once.
/// In each step the workers claim pages of cells, and gather what they find in lists of their own.
class WeakProcessor {
public:
    struct Parts {
        const Config& config;
        HeapMemory& memory;
        CellTable& cells;
        Finalizers& finalizers;
        CellOutboxes& outboxes;
    };

    struct Scope {
        bool only_young = false; ///< no old object can die or move
        bool clear_soft = false;
    };

    WeakProcessor(const Parts& parts, WorkerPool& workers, Waiters& waiters)
        : parts_{parts}, workers_{workers}, waiters_{waiters}, findings_(workers.size()) {}

    void begin(const WeakTracer& tracer, Scope scope);
    [[nodiscard]] bool has_cells() const { return !pages_.empty(); }
    void clear_weak(const WeakTracer& tracer);

    /// `find_destructors` queues and keeps the dead that owe one.
    void finalize(const WeakTracer& tracer, const Callback<void()>& find_destructors);
    void finish(const WeakTracer& tracer);

    /// Steps 2 to 4, for a pause. The caller then calls Finalizers::release(), so that the
    /// destructors run.
    void conclude(const WeakTracer& tracer, const Callback<void()>& find_destructors);

    /// The clock of soft references' last use.
    static std::uint64_t now_millis();

private:
    /// What one worker has found in the current step.
    struct alignas(cache_line_bytes) Findings : FinalizerBatch {
        MappedVector<Address> kept;
        MappedVector<Waiters::Waiter> waiters; ///< the table of waiters points into this
        WorkCounter next_to_index;
        MappedVector<Cell*> references;
        MappedVector<Cell*> strings;
    };

    /// Calls `task(worker)` on all workers, unless there is too little to share.
    template <class Task>
    void share(Task&& task);

    /// Calls `visit(CellPage&, Findings&)` for each listed page.
    template <class Visit>
    void for_each_page(Visit&& visit);

    /// What `cell` would keep alive, and for whom that waits.
    [[nodiscard]] Waiters::Waiter waiter_of(Cell& cell, const WeakTracer& tracer) const;
    void index_waiters();
    void forget_waiters();
    void keep_findings(const WeakTracer& tracer);
    /// Ages a string's cell, and says whether the string is now old enough to be deduplicated.
    [[nodiscard]] bool is_ripe(Cell& cell, const WeakTracer& tracer) const;
    void finish_page(CellPage& page, Findings& found, const WeakTracer& tracer);

    const Parts parts_;
    WorkerPool& workers_;
    Waiters& waiters_;
    std::vector<Findings> findings_; ///< by worker
    MappedVector<CellPage*> pages_;
    bool only_young_ = false;
    std::uint64_t soft_used_after_ = 0; ///< a soft reference is kept if it was used after this
};

} // namespace tenure::detail
