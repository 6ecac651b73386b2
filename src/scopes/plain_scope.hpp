// Short cuts for the commonest scope: one that is outermost, allows escapes, has its objects in one
// piece of eden, and lets none escape. Each does nothing unless it can do all.
#pragma once

#include "heap/heap_core.hpp"
#include "native/scanned_memory.hpp"
#include "scopes/open_scopes.hpp"

namespace tenure::detail {

/// Frees the innermost scope's objects, if they lie in one piece of eden and nothing may point to
/// them.
TENURE_INLINE bool try_rewind(HeapThread& thread, const ScopeLevel& level,
                              const ScopeOutcome& outcome) {
    const OpenScopes& scopes = OpenScopes::of(thread);
    if (!level.is_plain() || !scopes.levels.newest(BufferKind::nursery).empty()) {
        return false;
    }
    const Span made = scopes.levels.newest(BufferKind::eden);
    if (made.empty()) {
        return true;
    }
    const CallerFrames callers{thread, thread.core.memory.regions.span(), level.frame};
    if (!outcome.exception.empty() || callers.may_point_into(made) ||
        (!outcome.result.empty() && !callers.span().contains(outcome.result.start))) {
        return false;
    }
    thread.buffers.rewind(BufferKind::eden, made.start);
    thread.scope_tally.freed_bytes.add(made.size());
    return true;
}

/// The calling thread, if it has had a scope and no collector wants it. It is Uninterrupted.
TENURE_INLINE HeapThread* undisturbed_scope_user() {
    if (read_field(thread_block.load_bad) == tripped_mask || ScannedMemory::is_in_use()) {
        return nullptr;
    }
    HeapThread& thread = HeapThread::of(*Mutator::current());
    return thread.scopes != nullptr && !thread.were_scopes_bypassed ? &thread : nullptr;
}

TENURE_INLINE bool try_begin_plain_scope(Address frame) {
    const Uninterrupted scope;
    HeapThread* const thread = undisturbed_scope_user();
    if (thread == nullptr || thread->is_in_scope() || thread->is_on_fiber() ||
        frame < thread->buffers.unhaunted_from || frame >= own_frames_end) [[unlikely]] {
        return false;
    }
    ScopeLevel& level = OpenScopes::of(*thread).levels.push_outermost();
    level.frame = frame;
    level.strict_depth = 0;
    level.scanned_stamp = 0;
    level.has_lent = false;
    thread->begin_watching_stores();
    return true;
}

TENURE_INLINE bool try_end_plain_scope(Address frame, const ScopeOutcome& outcome) {
    const Uninterrupted scope;
    HeapThread* const thread = undisturbed_scope_user();
    if (thread == nullptr || !thread->is_in_scope() || thread->watch.initialisers != 0)
        [[unlikely]] {
        return false;
    }
    ScopeLevels& levels = OpenScopes::of(*thread).levels;
    const ScopeLevel& level = *levels.innermost();
    if (level.outer != nullptr || level.frame != frame || !try_rewind(*thread, level, outcome))
        [[unlikely]] {
        return false;
    }
    levels.pop();
    thread->scope_tally.count.add(1);
    thread->buffers.unhaunted_from = std::max(thread->buffers.unhaunted_from, frame);
    thread->watch.private_start = ScopeWatch{}.private_start;
    thread->end_watching_stores();
    if (read_field(thread_block.limit) != thread->window.end) [[unlikely]] {
        thread->reopen_fast_paths();
    }
    return true;
}

} // namespace tenure::detail
