#pragma once

#include "threads/threads.hpp"

namespace tenure::detail {

/// The calling thread's attachments, innermost first. All but the innermost are suspended.
class Attachments {
public:
    /// With `holds_heap`, the heap lasts until this attachment ends. Throws std::system_error.
    static Mutator& attach(Threads& threads, bool holds_heap = false);
    static void detach(Mutator& mutator);

    /// Makes the thread a running mutator of this heap, and keeps it attached until it ends. That
    /// does not hold the heap: see Threads::outlive_heap(). Throws std::system_error.
    static void attach_lastingly(Threads& threads);

    /// Ends every attachment of this thread to one heap, in whatever order they were made.
    static void detach_all(const Threads& threads);

    /// Suspends the innermost attachment, and returns false if there is none that runs.
    static bool suspend(bool scan_stack = true);
    static void resume();

    /// Like resume(), after a scope in which attach_lastingly() may have been called. `blocked` was
    /// suspended at its start, and may have ended since.
    static void end_blocking(const Mutator* blocked);

private:
    static void refuse_real_time_thread();
    /// Does not touch `mutator`, which another thread may be using.
    static bool is_own(const Mutator* mutator);
    /// Removes an attachment that is not the innermost from the chain.
    static void take_from_behind(Mutator& mutator);
    static void end(Mutator& mutator);
    /// Returns whether it was the heap's last holder.
    [[nodiscard]] static bool unlink(Mutator& mutator);
    static void end_all(void* /*unused*/);

    // For lasting attachments.
    static void end_outlived();
    static void bring_to_front(Mutator& mutator);
    static void send_to_back();
    static void return_to(const Mutator& mutator);
    static void leave_last_scope(Mutator& mutator);

    static os::ThreadExitHook at_thread_exit;
};

/// Zeroes the dead frames below the caller's, and the scratch registers. For an attached thread
/// after work that leaves pointers there, where later frames would take them up as padding.
void scrub_dead_frames();

/// Lets collections go on while this thread waits for one, or runs one.
class Suspension {
public:
    explicit Suspension(bool scan_stack = true) : suspended_{Attachments::suspend(scan_stack)} {}
    ~Suspension() {
        if (suspended_) {
            Attachments::resume();
            scrub_dead_frames();
        }
    }
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;

private:
    bool suspended_;
};

} // namespace tenure::detail
