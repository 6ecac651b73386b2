// Attachments that last until their thread ends, and how they mix with those of scopes.
//
// Scopes keep their order in a thread's chain of attachments. An attachment that is *only lasting*
// belongs to no scope, so it can change places: it comes to the front when it is asked for, and
// goes to the back when a scope that was open at that time ends.
#include "threads/attachments.hpp"

namespace tenure::detail {

void Attachments::attach_lastingly(Threads& threads) {
    refuse_real_time_thread();
    end_outlived();
    Mutator* spare = Mutator::innermost;
    while (spare != nullptr && (&spare->threads_ != &threads || !spare->is_only_lasting())) {
        spare = spare->outer_;
    }
    Mutator* const current = Mutator::innermost;
    if (current == nullptr || &current->threads_ != &threads) {
        if (spare != nullptr) {
            bring_to_front(*spare);
        } else {
            threads.make_lasting(attach(threads));
        }
        return;
    }
    // A scope's attachment is extended, not replaced: it alone has pinned the thread's pointers.
    if (!current->lasting_) {
        threads.make_lasting(*current);
        ++current->depth_;
        current->interrupts_outer_ = current->outer_ != nullptr;
        if (spare != nullptr) {
            end(*spare);
        }
    }
    if (current->suspended_) {
        resume();
    }
}

void Attachments::end_outlived() {
    for (Mutator* mutator = Mutator::innermost; mutator != nullptr;) {
        Mutator& visited = *std::exchange(mutator, mutator->outer_);
        if (visited.has_outlived_heap()) {
            end(visited);
        }
    }
}

void Attachments::bring_to_front(Mutator& mutator) {
    const bool suspended_outer = suspend();
    const Uninterrupted scope;
    take_from_behind(mutator);
    mutator.outer_ = std::exchange(Mutator::innermost, &mutator);
    mutator.resumes_outer_ = suspended_outer;
    Mutator::bypass_scopes(&mutator.threads_);
    mutator.resume();
    mutator.abandon_scopes(); // they may have ended while the thread used another heap
}

void Attachments::send_to_back() {
    suspend();
    const Uninterrupted scope;
    Mutator& front = *Mutator::innermost;
    Mutator::innermost = std::exchange(front.outer_, nullptr);
    Mutator* last = Mutator::innermost;
    while (last->outer_ != nullptr) {
        last = last->outer_;
    }
    last->outer_ = &front;
    last->resumes_outer_ = true;
    if (std::exchange(front.resumes_outer_, false)) {
        Mutator::innermost->resume();
    }
}

void Attachments::return_to(const Mutator& mutator) {
    while (Mutator::innermost != &mutator && Mutator::innermost->is_only_lasting()) {
        send_to_back();
    }
}

void Attachments::leave_last_scope(Mutator& mutator) {
    if (std::exchange(mutator.interrupts_outer_, false) && Mutator::innermost == &mutator &&
        mutator.outer_ != nullptr && !mutator.outer_->has_outlived_heap()) {
        send_to_back();
    }
    if (mutator.threads_.release_hold(mutator)) {
        mutator.threads_.end();
    }
}

void Attachments::end_blocking(const Mutator* blocked) {
    if (is_own(blocked)) {
        return_to(*blocked);
    }
    if (Mutator::innermost != nullptr && Mutator::innermost->suspended_) {
        resume();
    }
}

} // namespace tenure::detail
