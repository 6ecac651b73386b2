#include "scopes/scope_end.hpp"

#include "heap/heap_core.hpp"
#include "scopes/plain_scope.hpp"

namespace tenure::detail {

bool ScopeEnd::is_due(HeapThread& thread, Address frame) {
    if (!thread.is_in_scope()) {
        return false;
    }
    OpenScopes& scopes = OpenScopes::of(thread);
    const ScopeLevel& level = *scopes.levels.innermost();
    // A lower frame is that of an inner scope that longjmp() has left.
    if (level.frame < frame || thread.were_scopes_bypassed) [[unlikely]] {
        scopes.hand_over(Route::other_stack);
    } else if (ScannedMemory::stamp_if_empty() != level.scanned_stamp) [[unlikely]] {
        scopes.hand_over(Route::scanned_memory);
    }
    return thread.is_in_scope() && level.frame == frame;
}

bool ScopeEnd::try_quickly() const {
    if (!try_rewind(thread_, level_, outcome_)) {
        return false;
    }
    scopes_.close_innermost();
    return true;
}

void ScopeEnd::keep_pointed_to() const {
    using enum OpenScopes::Evidence;
    const auto keep = [&](Address byte, Route route, bool is_proof) {
        if (is_open() && scopes_.levels.depth_of(byte) == level_.depth) {
            if (const Object object = scopes_.levels.object_at(byte)) {
                scopes_.escape(object, outer_depth(), route, is_proof ? proof : suspicion);
            }
        }
    };
    const CallerFrames callers = scopes_.callers();
    callers.for_each_pointer_in(outcome_.result, [&](StackWord, Address byte, bool is_whole) {
        keep(byte, Route::result, is_whole && !outcome_.result_is_data);
    });
    callers.for_each_pointer_in(outcome_.exception, [&](StackWord, Address byte, bool is_whole) {
        keep(byte, Route::exception, is_whole);
    });
    const bool may_be_nested = callers.for_each_pointer_into(
        level_.bounds(), [&](StackWord word, Address byte, bool is_whole) {
            keep(byte, Route::local, is_whole && !scopes_.was_haunting(word));
        });
    if (may_be_nested && is_open()) {
        scopes_.hand_over(Route::other_stack);
    }
}

bool ScopeEnd::find_survivors() const {
    scopes_.levels.record_newest();
    keep_pointed_to();
    scopes_.loans.keep_targets(
        [this](Object object, Route route) { scopes_.escape(object, outer_depth(), route); });
    if (Object sighted; is_open() && !scopes_.loans.clear_weak(sighted)) {
        scopes_.hand_over(Route::other_thread, sighted);
    }
    return is_open();
}

void ScopeEnd::list_destructors(ScopeDestructors& list) const {
    list.clear();
    for (const Stretches* const part : {&level_.kept, &level_.fresh[BufferKind::nursery]}) {
        part->for_each_run([&](Span run, Depth depth) {
            if (depth == level_.depth) {
                for_each_object_in(run, [&](Object object) { list.add_if_owed(object); });
            }
        });
    }
}

// Invariant "closed": the dead objects that stay behind must not point to memory that this
// scope, or an outer one, will use again.
void ScopeEnd::leave_kept_objects() const {
    level_.kept.for_each_run([&](Span run, Depth depth) {
        if (depth == level_.depth) {
            scopes_.count_escapes(run, Route::left_behind);
            for_each_object_in(run, [&](Object object) {
                object.for_each_slot([&](Slot slot) {
                    if (scopes_.levels.depth_of(load_slot(slot).good_target()) != 0) {
                        store_slot(slot, ColouredWord{colour::armed});
                    }
                });
            });
        } else if (depth != 0) {
            level_.outer->kept.add(run, depth);
        }
    });
    level_.kept.clear();
}

void ScopeEnd::recycle(BufferKind kind) const {
    thread_.buffers.leave_buffer(kind);
    const std::size_t region_bytes = thread_.core.memory.regions.region_bytes();
    MappedVector<Span>& dead = scopes_.dead_runs;
    dead.clear();
    level_.fresh[kind].for_each_run([&](Span run, Depth depth) {
        if (depth == level_.depth || depth == unused_depth) {
            thread_.scope_tally.freed_bytes.add(depth == level_.depth ? run.size() : 0);
            if (!dead.empty() && dead.end()[-1].end == run.start) {
                run.start = dead.pop_back().start;
            }
            dead.push_back(run);
        } else if (depth != 0) {
            level_.outer->fresh[kind].add(run, depth);
        }
    });
    level_.fresh[kind].clear();
    // Highest first, so that the next scope goes up through the same memory.
    while (!dead.empty()) {
        for (Span run = dead.pop_back(); !run.empty();) {
            const Address start = std::max(run.start, align_down(run.end - 1, region_bytes));
            thread_.buffers.recycle(kind, {start, std::exchange(run.end, start)});
        }
    }
    thread_.buffers.resume_in_recycled(kind);
}

void ScopeEnd::free_the_dying() const {
    scopes_.loans.end_innermost();
    leave_kept_objects();
    for (const BufferKind kind : buffer_kinds) {
        if (!level_.fresh[kind].empty()) {
            recycle(kind);
        }
    }
    scopes_.close_innermost();
}

} // namespace tenure::detail
