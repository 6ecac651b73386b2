#include "threads/attachments.hpp"

#include "os/signals.hpp"
#include "os/thread.hpp"

#include <pthread.h>
#include <unistd.h>

namespace tenure::detail {

Mutator& Attachments::attach(Threads& threads) {
    Mutator* const outer = Mutator::innermost;
    if (outer != nullptr && &outer->threads_ == &threads && !outer->suspended_) {
        ++outer->depth_;
        return *outer;
    }
    os::accept_stop_signals(Mutator::on_stop_signal);
    detach_at_thread_exit();
    const Span stack = os::own_stack();

    // Suspended first: a thread that another heap had stopped must not hold this one's lock.
    const bool suspended_outer = suspend();
    Mutator* mutator = nullptr;
    try {
        mutator = &threads.acquire_record();
    } catch (...) {
        if (suspended_outer) {
            resume();
        }
        throw;
    }

    const Uninterrupted scope;
    mutator->block_ = &thread_block;
    mutator->id_ = gettid();
    mutator->stack_ = stack;
    mutator->fiber_ = nullptr;
    mutator->carried_ = {};
    mutator->depth_ = 1;
    mutator->outer_ = outer;
    mutator->resumes_outer_ = suspended_outer;
    Mutator::innermost = mutator;
    mutator->resume();
    return *mutator;
}

void Attachments::detach(Mutator& mutator) {
    if (--mutator.depth_ == 0) {
        unlink(mutator);
    }
}

void Attachments::unlink(Mutator& mutator) {
    const Uninterrupted scope;
    // Only the owner may drop the snapshot, and an inner attachment's fast paths must be kept.
    Mutator* const innermost = Mutator::innermost;
    const bool innermost_ran = !innermost->suspended_;
    if (innermost_ran) {
        innermost->suspend(innermost != &mutator);
    }
    if (innermost != &mutator || !innermost_ran) {
        mutator.take_ownership();
        mutator.snapshot.clear();
        mutator.give_up_ownership();
    }
    mutator.absorb_signal();

    bool resumes = innermost_ran;
    if (innermost == &mutator) {
        Mutator::innermost = mutator.outer_;
        resumes = mutator.resumes_outer_;
    } else {
        Mutator* inner = innermost;
        while (inner->outer_ != &mutator) {
            inner = inner->outer_;
        }
        inner->outer_ = mutator.outer_;
        inner->resumes_outer_ = mutator.resumes_outer_;
    }
    mutator.threads_.release_record(mutator);
    if (resumes) {
        Mutator::innermost->resume();
    }
}

void Attachments::detach_all(const Threads& threads) {
    for (Mutator* mutator = Mutator::innermost; mutator != nullptr;) {
        Mutator& visited = *std::exchange(mutator, mutator->outer_);
        if (&visited.threads_ == &threads) {
            unlink(visited);
        }
    }
}

// A key's destructor, unlike a thread_local's, runs after the program's own thread_locals are gone,
// and not in exit(), where a static Heap still needs its thread.
void Attachments::detach_at_thread_exit() {
    static const pthread_key_t key = [] {
        pthread_key_t created{};
        pthread_key_create(&created, [](void* /*unused*/) {
            while (Mutator::innermost != nullptr) {
                unlink(*Mutator::innermost);
            }
        });
        return created;
    }();
    pthread_setspecific(key, &thread_block);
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

} // namespace tenure::detail
