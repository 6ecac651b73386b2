#pragma once

#include "object/slot.hpp"
#include "os/futex.hpp"
#include "threads/side_stacks.hpp"
#include "threads/stack_snapshot.hpp"

#include <sys/types.h>

namespace tenure::detail {

class Threads;

/// What every slow path reads, to see whether its thread is wanted.
struct alignas(cache_line_bytes) ThreadCalls {
    os::FutexWord epoch{0};
    os::FutexWord frozen{0}; ///< during a fork: threads that poll wait until it ends
};

/// One thread's attachment to one heap.
///
/// Its state has one owner at a time. While the thread runs, that is the thread itself, which
/// answers handshakes in a slow path or in the stop signal's handler. While it is suspended, a
/// collector may claim the record and answer for it. Unless noted, the member functions are for the
/// thread itself, with `busy` set.
class Mutator {
public:
    explicit Mutator(Threads& threads);
    virtual ~Mutator() = default;
    Mutator(const Mutator&) = delete;
    Mutator& operator=(const Mutator&) = delete;

    /// The calling thread's innermost attachment, which may be suspended, or null.
    static Mutator* current() { return innermost; }

    [[nodiscard]] Threads& threads() const { return threads_; }
    [[nodiscard]] bool is_suspended() const { return suspended_; }
    [[nodiscard]] Span stack() const { return stack_; }
    [[nodiscard]] pid_t thread_id() const { return id_; }

    /// Answers the pending handshake, and says whether there was one. If it returns false, no word
    /// that the thread read before the call has a colour newer than `masks`.
    bool poll() {
        if (!is_asked() && calls_.frozen == 0) [[likely]] {
            return false;
        }
        check_in({});
        return true;
    }

    /// Lets the inline paths run again, with the current `masks` and `window`.
    void disarm() {
        if (read_field(thread_block.store_bad) != masks.store_bad ||
            read_field(thread_block.load_bad) != masks.load_bad ||
            read_field(thread_block.limit) != window.end) [[unlikely]] {
            open_fast_paths();
        }
    }

    /// Lets collections go on without this thread until resume().
    void suspend(bool scan_stack = true);
    void resume();

    /// Makes sure that no stop signal is still on its way to this suspended thread.
    void absorb_signal();

    // For a switch of stacks, in this order. The first two are called without `busy`, and may
    // throw.

    /// Copies the words of the stack that the thread is on into the record that it returns.
    SideStack& copy_running_stack();
    SideStack& own_side_stack();

    /// Puts that record to sleep. The thread cannot be stopped until it is on the stack of `next`.
    void enter(SideStack& next);

    Masks masks;
    /// Memory for inline allocation. While the thread runs, the start is in its ThreadBlock.
    Span window;
    StackSnapshot snapshot;

protected:
    /// In a forked child: drops what points into the stack of a thread that was left behind.
    virtual void forget_thread() {}

private:
    friend class Threads;
    friend class Attachments;

    enum class Status : std::uint32_t {
        running,
        contacted, ///< running, and a collector is using its thread block or its id
        suspended,
        claimed, ///< suspended, and owned by a collector
    };

    static void on_stop_signal(std::span<const Address> registers);
    static void arm(ThreadBlock& block);

    [[nodiscard]] bool is_asked() const { return calls_.epoch.load() != answered_.load(); }
    void check_in(std::span<const Address> interrupted);
    void take_snapshot(std::span<const Address> interrupted);
    void open_fast_paths();
    void close_fast_paths();
    void restore_block();
    void give_up_ownership();
    void take_ownership(bool waits_for_fork = true);
    void note_fork();

    static constinit inline thread_local Mutator* innermost
        __attribute__((tls_model("initial-exec"))) = nullptr;

    Threads& threads_;
    const ThreadCalls& calls_;
    std::atomic<Status> status_{Status::suspended};
    std::atomic<std::uint32_t> answered_{0};
    std::atomic<bool> signalled_{false};

    // Written by the thread before it takes ownership.
    ThreadBlock* block_ = nullptr;
    pid_t id_ = 0;
    Span stack_;

    // Used by the thread alone.
    bool suspended_ = true;
    SideStack* own_side_stack_ = nullptr;
    SideStack* fiber_ = nullptr; ///< null on the thread's own stack
    /// The words that the running stack slept with. Its registers may not all be restored yet.
    std::span<const Address> carried_;
    StackSnapshot leaving_;
    unsigned depth_ = 0;
    Mutator* outer_ = nullptr;
    bool resumes_outer_ = false;

    Mutator* next_ = nullptr; ///< fixed once the record is listed
    // Guarded by the membership lock.
    bool in_use_ = false;
    bool holds_heap_ = false;
};

} // namespace tenure::detail
