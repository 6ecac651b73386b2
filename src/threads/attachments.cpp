#include "threads/attachments.hpp"

#include "native/scanned_memory.hpp"
#include "os/fatal.hpp"
#include "os/own_stack.hpp"
#include "os/signals.hpp"
#include "os/thread.hpp"
#include "os/thread_id.hpp"

namespace tenure::detail {

void Attachments::refuse_real_time_thread() {
    if (own_real_time_memory != nullptr) {
        fatal("a real-time thread tried to attach to a heap as an ordinary one");
    }
}

// Destroyed after the program's globals, which may join threads.
__attribute__((init_priority(101))) constinit os::ThreadExitHook Attachments::at_thread_exit{
    end_all};

Mutator& Attachments::attach(Threads& threads, bool holds_heap) {
    refuse_real_time_thread();
    Mutator* const outer = Mutator::innermost;
    if (outer != nullptr && &outer->threads_ == &threads && !outer->suspended_) {
        ++outer->depth_;
        if (holds_heap && outer->lasting_) {
            threads.take_hold(*outer);
        }
        return *outer;
    }
    if (threads.signal_) {
        threads.signal_->unblock();
    }
    at_thread_exit.enable();
    os::find_own_stack();
    ScannedMemory::add_own_thread_locals();

    // Suspended first, so that the outer heap cannot stop this thread while it holds a lock of the
    // new heap.
    const bool suspended_outer = suspend();
    Mutator::bypass_scopes(&threads);
    Mutator* mutator = nullptr;
    try {
        mutator = &threads.acquire_record(holds_heap);
    } catch (...) {
        if (suspended_outer) {
            resume();
        }
        throw;
    }

    const Uninterrupted scope;
    mutator->block_ = &thread_block;
    mutator->id_ = os::thread_id();
    mutator->carried_ = {};
    mutator->depth_ = 1;
    mutator->interrupts_outer_ = false;
    mutator->outer_ = outer;
    mutator->resumes_outer_ = suspended_outer;
    Mutator::innermost = mutator;
    mutator->resume();
    return *mutator;
}

bool Attachments::is_own(const Mutator* mutator) {
    const Mutator* own = Mutator::innermost;
    while (own != nullptr && own != mutator) {
        own = own->outer_;
    }
    return own != nullptr;
}

void Attachments::detach(Mutator& mutator) {
    if (!is_own(&mutator)) {
        return; // end_all() has already ended it
    }
    return_to(mutator);
    if (--mutator.depth_ == 0) {
        end(mutator);
    } else if (mutator.is_only_lasting()) {
        leave_last_scope(mutator);
    }
}

void Attachments::end(Mutator& mutator) {
    Threads& threads = mutator.threads_;
    const bool was_lasting = mutator.lasting_;
    if (unlink(mutator)) {
        threads.end();
    }
    if (was_lasting) {
        const Suspension suspension; // freeing the records takes the turn to stop threads
        threads.drop_reference();
    }
}

void Attachments::take_from_behind(Mutator& mutator) {
    Mutator* inner = Mutator::innermost;
    while (inner->outer_ != &mutator) {
        inner = inner->outer_;
    }
    inner->outer_ = mutator.outer_;
    inner->resumes_outer_ = mutator.resumes_outer_;
}

bool Attachments::unlink(Mutator& mutator) {
    const Uninterrupted scope;
    // The innermost attachment is suspended meanwhile, even if it is not the one that ends:
    // clearing a snapshot means taking that record over, which may wait for a pause.
    Mutator* const innermost = Mutator::innermost;
    const bool innermost_ran = !innermost->suspended_;
    if (innermost_ran) {
        innermost->stop_dozing();
        if (innermost == &mutator) {
            mutator.abandon_scopes();
        }
        innermost->suspend(innermost != &mutator);
    }
    if (innermost != &mutator || !innermost_ran) {
        mutator.take_ownership();
        mutator.snapshot.clear();
        mutator.abandon_scopes();
        mutator.give_up_ownership();
    }
    mutator.absorb_signal();

    bool resumes = innermost_ran;
    if (innermost == &mutator) {
        Mutator::innermost = mutator.outer_;
        resumes = mutator.resumes_outer_;
    } else {
        take_from_behind(mutator);
    }
    const bool was_last = mutator.threads_.release_record(mutator);
    if (resumes) {
        Mutator::innermost->resume();
    }
    return was_last;
}

void Attachments::detach_all(const Threads& threads) {
    for (Mutator* mutator = Mutator::innermost; mutator != nullptr;) {
        Mutator& visited = *std::exchange(mutator, mutator->outer_);
        if (&visited.threads_ == &threads) {
            end(visited);
        }
    }
}

void Attachments::end_all(void* /*unused*/) {
    // pthreads calls key destructors in rounds. This one lets the first round pass, since the
    // program's own destructors may still use a heap in it.
    static constinit thread_local bool has_waited = false;
    if (Mutator::innermost != nullptr && !std::exchange(has_waited, true)) {
        at_thread_exit.enable();
        return;
    }
    while (Mutator::innermost != nullptr) {
        end(*Mutator::innermost);
    }
}

bool Attachments::suspend(bool scan_stack) {
    Mutator* const mutator = Mutator::innermost;
    if (mutator == nullptr || mutator->suspended_) {
        return false;
    }
    const Uninterrupted scope;
    mutator->suspend(scan_stack);
    mutator->absorb_signal();
    return true;
}

void Attachments::resume() {
    const Uninterrupted scope;
    Mutator::innermost->resume();
}

void scrub_dead_frames() {
    // Deeper than a collection's frames go.
    constexpr std::size_t bytes = 16 * kib;
    if (const Mutator* const mutator = Mutator::current()) {
        mutator->scrub_dead_frames(bytes);
    }
}

} // namespace tenure::detail
