#pragma once

#include "heap/heap_core.hpp"
#include "os/clean_stack.hpp"

namespace tenure::detail {

[[noreturn]] __attribute__((cold)) void report_unattached(const char* action);

inline HeapThread& running_thread(const char* action) {
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr || mutator->is_suspended()) [[unlikely]] {
        report_unattached(action);
    }
    return HeapThread::of(*mutator);
}

/// Whether a collector may be waiting for this thread, which will then scan its stack when it
/// polls.
inline bool is_tripped() { return read_field(thread_block.load_bad) == tripped_mask; }

template <auto Body, class... Arguments>
__attribute__((noinline)) auto call_out_of_line(Arguments... arguments) noexcept {
    return Body(arguments...);
}

/// The whole of a barrier's entry point: calls `Body`, on a clean stack if that may be scanned.
template <auto Body, class... Arguments>
TENURE_INLINE auto enter_slow_path(Arguments... arguments) noexcept {
    constexpr auto body = call_out_of_line<Body, Arguments...>;
    if (is_tripped()) [[unlikely]] {
        return os::call_on_clean_stack<body>(arguments...);
    }
    return body(arguments...);
}

/// The frame of every slow path. Inside it the thread stops only where it polls, so it must not
/// wait, throw or call malloc. Leaving it reopens the inline paths.
class SlowPath {
public:
    /// `action` completes the message "a thread that is not attached ...".
    explicit SlowPath(const char* action) : thread{running_thread(action)} { thread.stop_dozing(); }
    ~SlowPath() { thread.reopen_fast_paths(); }
    SlowPath(const SlowPath&) = delete;
    SlowPath& operator=(const SlowPath&) = delete;

    /// Invariant "no colour from the future": the thread's masks can judge the word returned. A
    /// thread that has already adopted newer masks may have written it, so this one polls after
    /// reading, and reads again if it had a handshake to answer.
    ColouredWord read(Slot slot) const {
        ColouredWord word;
        do {
            word = load_slot_in_order(slot);
        } while (thread.poll());
        return word;
    }

    HeapThread& thread;

private:
    Uninterrupted uninterrupted_;
};

} // namespace tenure::detail
