#include "barriers/slow_path.hpp"
#include "native/thread_cache.hpp"
#include "scopes/plain_scope.hpp"
#include "scopes/real_time_memory.hpp"
#include "scopes/scope_end.hpp"

#include <malloc.h>

namespace tenure::detail {
namespace {

constexpr const char* using_a_scope = "called scoped()";

/// The exception that is being handled. No interface gives its size, but the runtimes of both C++
/// libraries take it from malloc, behind a header of the same size.
Span thrown_object() {
    constexpr std::size_t runtime_header_bytes = 128;
    const std::exception_ptr thrown = std::current_exception();
    static_assert(sizeof thrown == sizeof(Address));
    Address start = 0;
    std::memcpy(&start, static_cast<const void*>(&thrown), sizeof start);
    if (start == 0) {
        return {}; // it is not of C++, as when a thread is cancelled
    }
    const Address block = start - runtime_header_bytes;
    return {start, block + align_down(malloc_usable_size(pointer_to(block)), word_bytes)};
}

template <class End>
TENURE_INLINE void call_and_end(const ScopeCall& call, End end) {
    try {
        call.body(call);
    } catch (const std::bad_alloc&) {
        end({}); // it may come from the runtime's reserve instead
        throw;
    } catch (...) {
        end({.result = {}, .exception = thrown_object()});
        throw;
    }
    const Address result = address_of(call.result);
    end({.result = {result, result + call.result_bytes},
         .exception = {},
         .result_is_data = call.result_is_data});
}

__attribute__((noinline)) void add_scopes(HeapThread& thread) {
    auto scopes = (UnscannedScope{}, std::make_unique<OpenScopes>(thread));
    const BetweenPauses scope;
    thread.scopes = std::move(scopes);
}

__attribute__((noinline)) void begin_scope(Address frame, Escapes escapes) {
    HeapThread& thread = running_thread(using_a_scope);
    CallerFrames::prepare(thread);
    if (thread.scopes == nullptr) [[unlikely]] {
        add_scopes(thread);
    }
    for (OpenScopes& scopes = OpenScopes::of(thread);; scopes.levels.add_level()) {
        const SlowPath path{using_a_scope};
        thread.poll();
        if (const ScopeLevel* const outer = scopes.levels.innermost();
            outer != nullptr && outer->depth == max_depth) [[unlikely]] {
            break;
        }
        if (scopes.try_open(frame, escapes)) [[likely]] {
            return;
        }
    }
    // Any other is a part of the scope around it.
    if (escapes == Escapes::refuse) {
        throw std::length_error{"tenure: a scope that refuses escapes may be at most 254 deep"};
    }
}

/// Returns false if there are destructors to run first.
bool try_to_end(Address frame, const ScopeOutcome& outcome, ScopeDestructors& destructors) {
    const SlowPath path{using_a_scope};
    path.thread.poll();
    if (!ScopeEnd::is_due(path.thread, frame)) {
        return true;
    }
    const ScopeEnd end{path.thread, outcome};
    if (!end.find_survivors()) {
        return true;
    }
    end.list_destructors(destructors);
    if (destructors.empty()) {
        end.free_the_dying();
    }
    return destructors.empty();
}

// A destructor may make more objects, or let one escape, so the search is repeated after them.
__attribute__((noinline)) void end_thoroughly(HeapThread& thread, Address frame,
                                              const ScopeOutcome& outcome) noexcept {
    ScopeDestructors& destructors = OpenScopes::of(thread).destructors.claim();
    while (!try_to_end(frame, outcome, destructors)) {
        destructors.run();
    }
    destructors.release();
}

// The function may have changed threads, on a fiber, or left the heap. Then it was handed over.
__attribute__((noinline)) void end_scope(Address frame, const ScopeOutcome& outcome) noexcept {
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr || mutator->is_suspended()) [[unlikely]] {
        return;
    }
    {
        const SlowPath path{using_a_scope};
        path.thread.poll();
        path.thread.scope_tally.count.add(1);
        if (!ScopeEnd::is_due(path.thread, frame) || ScopeEnd{path.thread, outcome}.try_quickly()) {
            return;
        }
    }
    end_thoroughly(HeapThread::of(*mutator), frame, outcome);
}

__attribute__((noinline)) void run_ordinary_scope(Escapes escapes, const ScopeCall& call) {
    const Address frame = address_of(__builtin_dwarf_cfa());
    if (escapes == Escapes::refuse || !try_begin_plain_scope(frame)) {
        begin_scope(frame, escapes);
    }
    call_and_end(
        call, [frame](const ScopeOutcome& outcome) __attribute__((always_inline)) {
            if (!try_end_plain_scope(frame, outcome)) {
                end_scope(frame, outcome);
            }
        });
}

__attribute__((noinline)) void run_real_time_scope(RealTimeMemory& memory, const ScopeCall& call) {
    RealTimeMemory::Scope scope;
    memory.open(scope, address_of(__builtin_dwarf_cfa()));
    call_and_end(call, [&](const ScopeOutcome& outcome) { memory.close(outcome); });
}

TENURE_INLINE void run_either_scope(Escapes escapes, const ScopeCall& call) {
    if (RealTimeMemory* const memory = own_real_time_memory) {
        run_real_time_scope(*memory, call);
    } else {
        run_ordinary_scope(escapes, call);
    }
}

/// A register may hold the only pointer to a caller's fake frame.
__attribute__((noinline)) void run_with_registers_saved(Escapes escapes, const ScopeCall& call) {
    __builtin_unwind_init();
    run_either_scope(escapes, call);
    asm volatile(""); // no tail call
}

} // namespace

// The barrier keeps an optimiser that sees the whole program from holding a caller's variable in a
// register across the call.
__attribute__((noinline)) void run_scope(Escapes escapes, const ScopeCall& call) {
    const ScopeCall* hidden = &call;
    asm volatile("" : "+r"(hidden) : : "memory");
    if (own_fake_stack() != nullptr) [[unlikely]] {
        return run_with_registers_saved(escapes, *hidden);
    }
    run_either_scope(escapes, *hidden);
}

} // namespace tenure::detail
