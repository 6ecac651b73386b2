#include "libgc/client_threads.hpp"

#include "libgc/client.hpp"
#include "os/fatal.hpp"
#include "os/futex.hpp"
#include "os/own_stack.hpp"
#include "os/thread_id.hpp"

#include <system_error>

extern "C" void* __libc_stack_end __attribute__((weak)); // NOLINT: the C library's name

namespace tenure::detail::libgc {

namespace {

/// The futex that parked threads sleep on. Bumped whenever one of them may go on.
constinit os::FutexWord releases{0};

void park(const os::Interruption& interruption) {
    ClientThread* const thread = own_thread;
    if (thread == nullptr || thread->state == 0) {
        return;
    }
    thread->interruption = &interruption;
    thread->stopped_at =
        StackView::of_caller(interruption.is_exact() ? interruption.lowest_live_address()
                                                     : address_of(__builtin_frame_address(0)),
                             interruption.was_on_alternate_stack());
    thread->state |= ClientThread::parked;
    // It leaves in one step, so a collector that has seen it parked can count on its staying.
    for (;;) {
        const std::uint32_t seen = releases;
        if (std::uint32_t unwanted = ClientThread::parked;
            thread->state.compare_exchange_strong(unwanted, 0)) {
            return;
        }
        os::wait_while_equal(releases, seen);
    }
}

void release_parked() {
    ++releases;
    os::wake_all(releases);
}

void announce_thread(Milestone milestone, const ClientThread& thread) {
    if (client.on_thread != nullptr) {
        client.on_thread(milestone, reinterpret_cast<void*>(thread.handle));
    }
}

} // namespace

Address& ClientThread::bottom() { return is_first ? GC_stackbottom : own_bottom; }

ClientThreads::ClientThreads(int signal, Duration patience) : patience_{patience} {
    const SignalTurn turn;
    signal_.emplace(signal, park);
}

ClientThread& ClientThreads::add_caller(Address bottom) {
    try {
        os::find_own_stack();
    } catch (const std::system_error&) {
        // The C library needs /proc to find the main thread's stack, but knows where that ends.
        if (bottom == 0 && (os::thread_id() != getpid() || &__libc_stack_end == nullptr)) {
            throw;
        }
        bottom = bottom != 0 ? bottom : address_of(__libc_stack_end);
    }
    ClientThread& thread = threads_.emplace_back();
    thread.handle = pthread_self();
    thread.id = os::thread_id();
    thread.own_bottom = bottom != 0 ? bottom : os::own_stack(~Address{0}).end;
    own_thread = &thread;
    own_free_lists = &thread.lists;
    signal_->unblock();
    return thread;
}

void ClientThreads::remove_caller() {
    own_free_lists = &no_free_lists;
    const ClientThread* const caller = std::exchange(own_thread, nullptr);
    threads_.remove_if([&](const ClientThread& thread) { return &thread == caller; });
}

void ClientThreads::keep_only_caller() {
    threads_.remove_if([](const ClientThread& thread) { return &thread != own_thread; });
    if (own_thread != nullptr) {
        own_thread->id = os::thread_id();
    }
}

ClientThread* ClientThreads::find(pthread_t handle) {
    const auto found = std::ranges::find_if(
        threads_, [&](const ClientThread& each) { return pthread_equal(each.handle, handle); });
    return found == threads_.end() ? nullptr : &*found;
}

void ClientThreads::request_stop(ClientThread& thread, std::uint32_t reason) {
    if (!turn_) {
        turn_.emplace();
        signal_->begin_turn();
    }
    if ((thread.state.fetch_or(reason) & ClientThread::parked) == 0) {
        signal_->send(thread.id, false);
    }
}

void ClientThreads::await_stop(const ClientThread& thread) const {
    constexpr std::chrono::milliseconds resend_interval{100};
    const Instant start = Clock::now();
    Instant sent = start;
    for (os::Backoff backoff; (thread.state & ClientThread::parked) == 0; backoff.wait()) {
        const Instant now = Clock::now();
        if (now - sent < resend_interval) {
            continue;
        }
        if (sent - start < patience_ && now - start >= patience_) {
            warn_briefly("thread %d does not stop for a collection: does it block the signal of "
                         "GC_get_suspend_signal()?",
                         thread.id);
        }
        sent = now;
        signal_->reclaim();
        signal_->send(thread.id, true);
    }
}

void ClientThreads::stop_others() {
    for (ClientThread& thread : threads_) {
        if (must_be_signalled(thread)) {
            request_stop(thread, ClientThread::for_pause);
            announce_thread(Milestone::thread_suspended, thread);
        }
    }
    for (const ClientThread& thread : threads_) {
        if (must_be_signalled(thread)) {
            await_stop(thread);
        }
    }
}

void ClientThreads::resume_others() {
    if (!turn_) {
        return;
    }
    for (ClientThread& thread : threads_) {
        if (must_be_signalled(thread)) {
            announce_thread(Milestone::thread_resumed, thread);
            thread.state &= ~ClientThread::for_pause;
        }
    }
    release_parked();
    turn_.reset();
}

void ClientThreads::suspend(ClientThread& thread) {
    if (!must_be_signalled(thread)) {
        thread.state |= ClientThread::for_program;
        return;
    }
    request_stop(thread, ClientThread::for_program);
    await_stop(thread);
    turn_.reset();
}

void ClientThreads::resume(ClientThread& thread) {
    thread.state &= ~ClientThread::for_program;
    release_parked();
}

void ClientThreads::wait_if_suspended() const {
    if (own_thread != nullptr && (own_thread->state & ClientThread::for_program) != 0) {
        signal_->send(own_thread->id, false);
    }
}

std::size_t ClientThreads::shade_stacks(Address top, const ArenaView& arena,
                                        const StaticRoots& roots, Marker& marker) {
    std::size_t bytes = 0;
    const auto shade = [&](const StackView& view, Address bottom) {
        bytes += shade_stack(view, bottom, arena, roots, marker);
    };
    for (ClientThread& thread : threads_) {
        if (&thread == own_thread) {
            continue;
        }
        shade(thread.blocked_at.value_or(thread.stopped_at), thread.bottom());
        if (thread.blocked_at || !thread.interruption->is_exact()) {
            continue;
        }
        for (const Address word : thread.interruption->registers()) {
            marker.shade(word, Reach::anywhere);
        }
        for (const Span words : thread.interruption->vector_registers()) {
            marker.shade_words(words, Reach::anywhere);
        }
    }
    shade(StackView::of_caller(top, false), own_thread != nullptr ? own_thread->bottom() : 0);
    return bytes;
}

} // namespace tenure::detail::libgc
