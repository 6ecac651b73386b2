#include "references/weak_processor.hpp"

namespace tenure::detail {
namespace {

using CellKind = Cell::Kind;

Address dead_target_of(Word& word, const WeakTracer& tracer) {
    return !load_slot(&word).has_target() ? 0 : tracer.dead_target(&word);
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

template <class Task>
void WeakProcessor::share(Task&& task) {
    // Fewer pages than this are not worth waking the workers for.
    constexpr std::size_t least_shared = 16;
    if (pages_.size() < least_shared) {
        task(0U);
    } else {
        workers_.run(task);
    }
}

template <class Visit>
void WeakProcessor::for_each_page(Visit&& visit) {
    WorkCounter next;
    share([&](unsigned worker) {
        for (std::size_t index = next.claim(); index < pages_.size(); index = next.claim()) {
            visit(*pages_[index], findings_[worker]);
        }
    });
}

void WeakProcessor::keep_findings(const WeakTracer& tracer) {
    for (Findings& found : findings_) {
        tracer.keep(found.kept);
        found.kept.reset();
    }
}

void WeakProcessor::index_waiters() {
    std::size_t count = 0;
    for (Findings& found : findings_) {
        count += found.waiters.size();
        found.next_to_index.reset();
    }
    if (count == 0) {
        return;
    }
    waiters_.prepare(count);
    share([&](unsigned /*worker*/) {
        constexpr std::size_t step = 1024;
        for (Findings& found : findings_) {
            const std::size_t size = found.waiters.size();
            for (std::size_t from = 0; (from = found.next_to_index.claim() * step) < size;) {
                for (std::size_t i = from; i < std::min(size, from + step); ++i) {
                    waiters_.add(found.waiters[i]);
                }
            }
        }
    });
}

void WeakProcessor::forget_waiters() {
    waiters_.clear();
    for (Findings& found : findings_) {
        found.waiters.reset();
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
    forget_waiters();
    only_young_ = scope.only_young;
    parts_.cells.list_pages(only_young_, pages_);
    if (pages_.empty()) {
        return;
    }
    const Regions& regions = parts_.memory.regions;
    const double free_megabytes =
        static_cast<double>(regions.max_bytes() - regions.usage().old) / mib;
    const auto lifetime = static_cast<std::uint64_t>(
        std::min(1e15, free_megabytes * parts_.config.soft_ref_lru_policy_ms_per_mb));
    soft_used_after_ =
        scope.clear_soft || lifetime == 0 ? UINT64_MAX : minus_or_zero(now_millis(), lifetime);

    for_each_page([&](const CellPage& page, Findings& found) {
        for (Cell& cell : page.cells()) {
            const auto waiter = cell.is_in_use() ? waiter_of(cell, tracer) : Waiters::Waiter{};
            if (waiter.object == 0) {
                continue;
            }
            if (waiter.awaited[0] == 0 && waiter.awaited[1] == 0) {
                found.kept.push_back(waiter.object);
            } else {
                found.waiters.push_back(waiter);
            }
        }
    });
    keep_findings(tracer);
    index_waiters();
}

void WeakProcessor::clear_weak(const WeakTracer& tracer) {
    for_each_page([&](const CellPage& page, Findings& /*found*/) {
        bool entry_died = false;
        for (Cell& cell : page.cells()) {
            const CellKind kind = cell.kind;
            if (kind == CellKind::soft || kind == CellKind::weak) {
                if (clear_if_dead(cell.key, tracer)) {
                    cell.kind = CellKind::due;
                }
            } else if (kind == CellKind::entry && clear_if_dead(cell.key, tracer)) {
                store_slot(&cell.value, {});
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

// A finalizer may resurrect what it reaches. So that is traced first, and only what is still dead
// then has its destructor queued.
void WeakProcessor::finalize(const WeakTracer& tracer, const Callback<void()>& find_destructors) {
    const bool closed = parts_.finalizers.is_closed();
    const bool has_finalizers = parts_.finalizers.is_started();
    if (has_finalizers && !closed) {
        for_each_page([&](const CellPage& page, Findings& found) {
            for (Cell& cell : page.cells()) {
                const Address dead =
                    cell.kind == CellKind::finalizer ? dead_target_of(cell.key, tracer) : 0;
                if (dead != 0) {
                    cell.kind = CellKind::finalizing;
                    found.kept.push_back(dead);
                    found.finalizers.push_back(FinalizerTask{address_of(&cell)});
                }
            }
        });
        keep_findings(tracer);
    }
    tracer.drain();
    if (find_destructors && has_finalizers) {
        // A Reference that is kept only for destructors to see must not come back through a queue.
        for_each_page([&](const CellPage& page, Findings& /*found*/) {
            for (Cell& cell : page.cells()) {
                if (cell.is_in_use() && cell.has_queue && dead_target_of(cell.owner, tracer) != 0) {
                    cell.has_queue = false;
                }
            }
        });
        find_destructors();
        tracer.drain();
    }
    forget_waiters();
}

bool WeakProcessor::is_ripe(Cell& cell, const WeakTracer& tracer) const {
    return !tracer.is_young || ++cell.extra >= parts_.config.string_deduplication_age_threshold;
}

void WeakProcessor::finish_page(CellPage& page, Findings& found, const WeakTracer& tracer) {
    std::array<Cell*, CellPage::capacity> unused; // NOLINT(*-member-init): filled up to the count
    std::size_t unused_count = 0;
    // Deduplication skips what it cannot keep up with.
    constexpr std::size_t most_waiting_strings = 4 * mib;
    const bool strings_wait = parts_.outboxes.strings.size() >= most_waiting_strings;
    // Only a young collection can tell whether the next one must look at this page. The note is
    // taken before the cells are read, so that a cell which is made meanwhile renews it.
    bool concerns_young = page.take_young_note() && !tracer.is_young;
    for (Cell& cell : page.cells()) {
        CellKind kind = cell.kind;
        if (kind == CellKind::free) {
            continue;
        }
        if (kind == CellKind::dropped || dead_target_of(cell.owner, tracer) != 0 ||
            (kind == CellKind::aging && load_slot(&cell.key).is_cleared())) {
            unused[unused_count++] = &cell;
            continue;
        }
        dead_target_of(cell.value, tracer); // only to bring the word up to date
        if (clear_if_dead(cell.key, tracer) && kind == CellKind::phantom) {
            kind = CellKind::due;
        }
        if (kind == CellKind::due) {
            cell.kind = cell.has_queue ? CellKind::pending : CellKind::inactive;
            if (cell.has_queue) {
                found.references.push_back(&cell);
                if (tracer.on_pending) {
                    tracer.on_pending(load_slot(&cell.owner));
                }
            }
        } else if (kind == CellKind::aging && is_ripe(cell, tracer)) {
            cell.kind = CellKind::plain;
            if (strings_wait) {
                unused[unused_count++] = &cell;
            } else {
                found.strings.push_back(&cell);
            }
        } else if (kind == CellKind::aging) {
            concerns_young = true;
        }
        for (const ColouredWord word :
             {load_slot(&cell.owner), load_slot(&cell.key), load_slot(&cell.value)}) {
            concerns_young =
                concerns_young || (tracer.is_young && word.has_target() && tracer.is_young(word));
        }
    }
    if (concerns_young) {
        page.note_young();
    }
    page.free({unused.data(), unused_count});
}

void WeakProcessor::finish(const WeakTracer& tracer) {
    for_each_page([&](CellPage& page, Findings& found) { finish_page(page, found, tracer); });
    for (Findings& found : findings_) {
        parts_.outboxes.references.add(found.references);
        parts_.outboxes.strings.add(found.strings);
        found.references.reset();
        found.strings.reset();
    }
    parts_.finalizers.add(findings_);
    parts_.cells.offer_freed_cells();
    // The cells that a young collection frees will soon be reused, so their pages stay resident.
    if (!only_young_) {
        parts_.cells.release_empty_pages();
    }
}

void WeakProcessor::conclude(const WeakTracer& tracer, const Callback<void()>& find_destructors) {
    clear_weak(tracer);
    finalize(tracer, find_destructors);
    finish(tracer);
}

} // namespace tenure::detail
