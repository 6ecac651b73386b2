#pragma once

#include "heap/heap_core.hpp"

namespace tenure::detail {

[[noreturn]] __attribute__((cold)) void report_unattached(const char* action);

inline HeapThread& running_thread(const char* action) {
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr || mutator->is_suspended()) [[unlikely]] {
        report_unattached(action);
    }
    return HeapThread::of(*mutator);
}

/// The frame of every slow path. Inside it the thread stops only where it polls, so it must not
/// wait, throw or call malloc. Leaving it reopens the inline paths.
class SlowPath {
public:
    /// `action` completes the message "a thread that is not attached ...".
    explicit SlowPath(const char* action) : thread{running_thread(action)} {}
    ~SlowPath() { thread.disarm(); }
    SlowPath(const SlowPath&) = delete;
    SlowPath& operator=(const SlowPath&) = delete;

    /// Invariant "no colour from the future": the thread's masks can judge the word returned.
    Word read(Slot slot) const {
        Word word = 0;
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
