#include "references/weak_processor.hpp"

namespace tenure::detail {
namespace {

using CellKind = Cell::Kind;

/// What one thread has found in one block.
template <class T>
class BlockFindings {
public:
    void add(const T& item) { items_[count_++] = item; }
    [[nodiscard]] std::span<const T> all() const { return std::span{items_}.first(count_); }

private:
    std::array<T, CellTable::Block::bytes / sizeof(Cell)> items_;
    std::size_t count_ = 0;
};

Address dead_target_of(Word& word, const WeakTracer& tracer) {
    return target_of(load_slot(&word)) == 0 ? 0 : tracer.dead_target(&word);
}

/// Returns false if the target lives, or the program has cleared the word first.
bool clear_if_dead(Word& word, const WeakTracer& tracer) {
    return dead_target_of(word, tracer) != 0 &&
           __atomic_exchange_n(&word, 0, __ATOMIC_SEQ_CST) != 0;
}

} // namespace

std::uint64_t WeakProcessor::now_millis() {
    return static_cast<std::uint64_t>(Clock::now().time_since_epoch() /
                                      std::chrono::milliseconds{1});
}

template <class Visit>
void WeakProcessor::for_each_block(Visit&& visit) {
    // Fewer are done sooner than a worker wakes.
    constexpr std::size_t least_shared = 16;
    if (blocks_.size() < least_shared) {
        std::for_each(blocks_.begin(), blocks_.end(),
                      [&](CellTable::Block* block) { visit(*block); });
    } else {
        workers_.for_each_index(blocks_.size(), [&](std::size_t index) { visit(*blocks_[index]); });
    }
}

Waiters::Waiter WeakProcessor::waiter_of(Cell& cell, const WeakTracer& tracer) const {
    const Address owner = dead_target_of(cell.owner, tracer);
    const Address key = dead_target_of(cell.key, tracer);
    const Address value = dead_target_of(cell.value, tracer);
    switch (cell.kind) {
    case CellKind::pending:
        return {owner};
    case CellKind::finalizing:
        return {key};
    case CellKind::soft:
        return {cell.extra > soft_used_after_ ? key : 0, {owner}};
    case CellKind::entry:
        return {value, {owner, key}};
    default:
        return {};
    }
}

void WeakProcessor::begin(const WeakTracer& tracer, Scope scope) {
    waiters_.clear();
    parts_.memory.cells.list_blocks(scope.only_young, blocks_);
    if (blocks_.empty()) {
        return;
    }
    const Regions& regions = parts_.memory.regions;
    const double free_megabytes =
        static_cast<double>(regions.max_bytes() - regions.usage().old) / mib;
    const auto lifetime = static_cast<std::uint64_t>(
        std::min(1e15, free_megabytes * parts_.config.soft_ref_lru_policy_ms_per_mb));
    soft_used_after_ =
        scope.clear_soft || lifetime == 0 ? UINT64_MAX : minus_or_zero(now_millis(), lifetime);

    for_each_block([&](CellTable::Block& block) {
        BlockFindings<Waiters::Waiter> found;
        for (Cell& cell : block.cells) {
            if (const auto waiter = cell.is_in_use() ? waiter_of(cell, tracer) : Waiters::Waiter{};
                waiter.object != 0) {
                found.add(waiter);
            }
        }
        const std::lock_guard lock{results_lock_};
        for (const Waiters::Waiter& waiter : found.all()) {
            if (waiter.awaited[0] == 0 && waiter.awaited[1] == 0) {
                tracer.keep(waiter.object);
            } else {
                waiters_.add(waiter);
            }
        }
    });
    waiters_.index();
}

void WeakProcessor::clear_weak(const WeakTracer& tracer) {
    for_each_block([&](CellTable::Block& block) {
        bool entry_died = false;
        for (Cell& cell : block.cells) {
            const CellKind kind = cell.kind;
            if (kind == CellKind::soft || kind == CellKind::weak) {
                if (clear_if_dead(cell.key, tracer)) {
                    cell.kind = CellKind::due;
                }
            } else if (kind == CellKind::entry && clear_if_dead(cell.key, tracer)) {
                store_slot(&cell.value, 0);
                entry_died = true;
            } else if (kind == CellKind::plain || kind == CellKind::aging) {
                clear_if_dead(cell.key, tracer);
            }
        }
        if (entry_died) {
            ++parts_.outboxes.entry_clearings;
        }
    });
}

// A finalizer may resurrect what it reaches, so those objects' destructors wait for a later turn.
void WeakProcessor::finalize(const WeakTracer& tracer,
                             const std::function<void()>& find_destructors) {
    const bool closed = parts_.finalizers.is_closed();
    for_each_block([&](CellTable::Block& block) {
        BlockFindings<Cell*> dead;
        for (Cell& cell : block.cells) {
            if (cell.kind == CellKind::finalizer && !closed &&
                dead_target_of(cell.key, tracer) != 0) {
                cell.kind = CellKind::finalizing;
                dead.add(&cell);
            }
        }
        const std::lock_guard lock{results_lock_};
        for (Cell* const cell : dead.all()) {
            tracer.keep(target_of(load_slot(&cell->key)));
            found_finalizers_.push_back(cell);
        }
    });
    tracer.drain();
    if (find_destructors && parts_.finalizers.is_started()) {
        // A Reference that is kept only for destructors to see must not come back through a queue.
        for_each_block([&](CellTable::Block& block) {
            for (Cell& cell : block.cells) {
                if (cell.is_in_use() && cell.has_queue && dead_target_of(cell.owner, tracer) != 0) {
                    cell.has_queue = false;
                }
            }
        });
        find_destructors();
        tracer.drain();
    }
    waiters_.clear();
}

bool WeakProcessor::is_ripe(Cell& cell, const WeakTracer& tracer) const {
    return !tracer.is_young || ++cell.extra >= parts_.config.string_deduplication_age_threshold;
}

void WeakProcessor::finish_block(CellTable::Block& block, const WeakTracer& tracer) {
    BlockFindings<Cell*> unused;
    BlockFindings<Cell*> references;
    BlockFindings<Cell*> strings;
    // Deduplication skips what it cannot keep up with.
    constexpr std::size_t most_waiting_strings = 4 * mib;
    const bool strings_wait = parts_.outboxes.strings.size() >= most_waiting_strings;
    // Before the cells are read: one that is made meanwhile sets it again.
    bool concerns_young = block.concerns_young.exchange(false) && !tracer.is_young;
    for (Cell& cell : block.cells) {
        CellKind kind = cell.kind;
        if (kind == CellKind::free) {
            continue;
        }
        if (kind == CellKind::dropped || dead_target_of(cell.owner, tracer) != 0 ||
            (kind == CellKind::aging && load_slot(&cell.key) == 0)) {
            unused.add(&cell);
            continue;
        }
        dead_target_of(cell.value, tracer);
        if (clear_if_dead(cell.key, tracer) && kind == CellKind::phantom) {
            kind = CellKind::due;
        }
        if (kind == CellKind::due) {
            cell.kind = cell.has_queue ? CellKind::pending : CellKind::inactive;
            if (cell.has_queue) {
                references.add(&cell);
            }
        } else if (kind == CellKind::aging && is_ripe(cell, tracer)) {
            cell.kind = CellKind::plain;
            (strings_wait ? unused : strings).add(&cell);
        } else if (kind == CellKind::aging) {
            concerns_young = true;
        }
        for (const Word word :
             {load_slot(&cell.owner), load_slot(&cell.key), load_slot(&cell.value)}) {
            concerns_young = concerns_young ||
                             (tracer.is_young && target_of(word) != 0 && tracer.is_young(word));
        }
    }
    if (concerns_young) {
        block.concerns_young = true;
    }
    for (const Cell* const cell : tracer.on_pending ? references.all() : std::span<Cell* const>{}) {
        tracer.on_pending(load_slot(&cell->owner));
    }
    parts_.memory.cells.free(unused.all());
    parts_.outboxes.references.add(references.all());
    parts_.outboxes.strings.add(strings.all());
}

void WeakProcessor::finish(const WeakTracer& tracer) {
    for_each_block([&](CellTable::Block& block) { finish_block(block, tracer); });
    parts_.finalizers.add(found_finalizers_);
    found_finalizers_.reset();
}

void WeakProcessor::conclude(const WeakTracer& tracer,
                             const std::function<void()>& find_destructors) {
    clear_weak(tracer);
    finalize(tracer, find_destructors);
    finish(tracer);
}

} // namespace tenure::detail
