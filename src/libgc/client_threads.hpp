#pragma once

#include "libgc/free_lists.hpp"
#include "libgc/stacks.hpp"
#include "os/signals.hpp"
#include "threads/signal_turn.hpp"

#include <list>
#include <optional>
#include <pthread.h>

namespace tenure::detail::libgc {

/// A registered thread.
struct ClientThread {
    /// The bits of `state`: two reasons to wait in the signal handler, and whether it does.
    enum : std::uint32_t { for_pause = 1, for_program = 2, parked = 4 };

    /// The program may rewrite the first thread's through a variable.
    [[nodiscard]] Address& bottom();

    FreeLists lists;
    pthread_t handle{};
    pid_t id = 0;
    bool is_first = false;
    Address own_bottom = 0;

    /// Inside GC_do_blocking it is not signalled, and only its older frames are scanned.
    std::optional<StackView> blocked_at;

    std::atomic<std::uint32_t> state{0};
    // The thread writes these before it sets `parked`.
    StackView stopped_at;
    const os::Interruption* interruption = nullptr;
};

/// What is kept of a thread from GC_pthread_create until it is joined, though it may have ended.
struct JoinableThread {
    pthread_t handle{};
    void* result = nullptr; ///< a root
    bool is_suspended = false;
};

inline constinit thread_local ClientThread* own_thread __attribute__((tls_model("initial-exec"))) =
    nullptr;

/// The program's threads, and the signal that stops them. The caller has the heap's lock.
///
/// Unlike a Heap's threads they run no barrier and may stop at any instruction, so a stop needs
/// nothing but the signal.
class ClientThreads {
public:
    /// Throws std::system_error.
    ClientThreads(int signal, Duration patience);

    /// With a `bottom` of 0, that of the thread's own stack.
    ClientThread& add_caller(Address bottom);
    /// Its free lists have been emptied.
    void remove_caller();
    /// In a forked child.
    void keep_only_caller();

    [[nodiscard]] ClientThread* find(pthread_t handle);
    [[nodiscard]] std::list<ClientThread>& all() { return threads_; }

    /// Until resume_others(), the caller must not use malloc, nor any other lock of the program's.
    void stop_others();
    void resume_others();

    /// For GC_suspend_thread. One that is blocked stops as it leaves that state.
    void suspend(ClientThread& thread);
    static void resume(ClientThread& thread);
    /// For a thread that may have been suspended while it ran no signal handler. The caller does
    /// not have the heap's lock.
    void wait_if_suspended() const;

    /// The other threads are stopped, and the caller's registers are on its stack above `top`.
    /// Returns the bytes read.
    std::size_t shade_stacks(Address top, const ArenaView& arena, const StaticRoots& roots,
                             Marker& marker);

private:
    [[nodiscard]] static bool must_be_signalled(const ClientThread& thread) {
        return &thread != own_thread && !thread.blocked_at;
    }
    void request_stop(ClientThread& thread, std::uint32_t reason);
    void await_stop(const ClientThread& thread) const;

    const Duration patience_;
    std::optional<os::StopSignal> signal_;
    std::optional<SignalTurn> turn_; ///< held while others are stopped
    std::list<ClientThread> threads_;
};

} // namespace tenure::detail::libgc
