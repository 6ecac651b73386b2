#include "threads/mutator.hpp"

#include "os/signals.hpp"
#include "os/thread_id.hpp"
#include "threads/threads.hpp"

namespace tenure::detail {

constinit __thread ThreadBlock thread_block __attribute__((tls_model("initial-exec")));

Mutator::Mutator(Threads& threads)
    : snapshot{threads.heap_}, threads_{threads}, calls_{threads.calls_}, leaving_{threads.heap_} {}

void Mutator::arm(ThreadBlock& block) {
    write_field(block.limit, Address{0});
    write_field(block.load_bad, armed_mask);
    write_field(block.store_bad, armed_mask);
}

void Mutator::open_fast_paths() {
    write_field(thread_block.limit, window.end);
    if (threads_.barriers_always_slow_) {
        return;
    }
    write_field(thread_block.load_bad, masks.load_bad);
    write_field(thread_block.store_bad, masks.store_bad);
    // The stores above may have undone a collector's arming. It advanced the epoch first, and the
    // read-modify-write keeps this load of the epoch after them.
    if (answered_.fetch_add(0) != calls_.epoch.load() || calls_.frozen != 0) {
        arm(thread_block);
    }
}

void Mutator::close_fast_paths() {
    arm(thread_block);
    window.start = thread_block.top;
}

// The masks stay armed: an interrupted load must not judge an old word by a new mask.
void Mutator::restore_block() {
    thread_block.top = window.start;
    thread_block.base = align_down(threads_.heap_.start, cage_bytes);
    write_field(thread_block.good, masks.good);
}

void Mutator::give_up_ownership() {
    Status expected = Status::running;
    for (os::Backoff backoff; !status_.compare_exchange_strong(expected, Status::suspended);) {
        expected = Status::running;
        backoff.wait();
    }
    if (is_asked()) {
        threads_.note_progress();
    }
}

void Mutator::take_ownership(bool waits_for_fork) {
    for (os::Backoff backoff;; backoff.wait()) {
        threads_.wait_while_stopped();
        while (waits_for_fork && calls_.frozen != 0) {
            os::wait_while_equal(calls_.frozen, 1);
        }
        Status expected = Status::suspended;
        if (status_.compare_exchange_strong(expected, Status::running)) {
            return;
        }
    }
}

// Only a signal can come in the middle of a switch.
void Mutator::take_snapshot(std::span<const Address> interrupted) {
    carried_ = interrupted.empty() ? std::span<const Address>{} : carried_;
    snapshot.take(stack_, interrupted);
    snapshot.add(carried_);
}

SideStack& Mutator::own_side_stack() {
    if (own_side_stack_ == nullptr) {
        own_side_stack_ = &threads_.side_stacks.acquire({});
    }
    return *own_side_stack_;
}

// If the thread is stopped in here, its stack pins all that the copy points to.
SideStack& Mutator::copy_running_stack() {
    SideStack& running = fiber_ != nullptr ? *fiber_ : own_side_stack();
    {
        const Uninterrupted scope;
        carried_ = {};
        leaving_.take(stack_, {});
    }
    running.span = stack_;
    running.words.assign(leaving_.words().begin(), leaving_.words().end());
    return running;
}

void Mutator::enter(SideStack& next) {
    SideStacks::put_to_sleep(fiber_ != nullptr ? *fiber_ : *own_side_stack_);
    threads_.side_stacks.wake(next);
    fiber_ = &next == own_side_stack_ ? nullptr : &next;
    stack_ = next.span;
    thread_block.scanned_bytes = 0;
    carried_ = next.words;
}

void Mutator::check_in(std::span<const Address> interrupted) {
    close_fast_paths();
    // A signal may have interrupted malloc, so only a thread that polls waits for a fork.
    const bool polls = interrupted.empty();
    for (bool asked = is_asked(); asked || (polls && calls_.frozen != 0); asked = is_asked()) {
        const Instant start = Clock::now();
        const bool waits = !asked || threads_.is_stopping();
        if (waits || threads_.checkpoint_->needs_stacks()) {
            take_snapshot(interrupted);
        }
        if (waits) {
            give_up_ownership();
            take_ownership(polls);
        } else {
            threads_.answer(*this, start);
        }
    }
    restore_block();
}

void Mutator::suspend(bool scan_stack) {
    close_fast_paths();
    if (scan_stack) {
        take_snapshot({});
    } else {
        snapshot.clear();
    }
    thread_block.scanned_bytes = 0;
    suspended_ = true;
    give_up_ownership();
}

void Mutator::resume() {
    take_ownership();
    suspended_ = false;
    restore_block();
    // A handshake may have passed over the record while it was changing hands.
    poll();
}

void Mutator::absorb_signal() {
    if (signalled_.load() && signalled_.exchange(false)) {
        os::take_pending_signals();
    }
}

// The record's thread has gone, unless it is the one that called fork(). Either way it had no
// buffer, and was in no slow path that had polled.
void Mutator::note_fork() {
    signalled_ = false;
    for (const Mutator* own = innermost; own != nullptr; own = own->outer_) {
        if (own == this) {
            id_ = os::thread_id();
            return;
        }
    }
    if (in_use_) {
        in_use_ = false;
        --threads_.attached_;
        threads_.holders_ -= std::exchange(holds_heap_, false) ? 1 : 0;
        status_ = Status::suspended;
        suspended_ = true;
        // It may have been growing these lists, so their memory is left behind with it.
        std::construct_at(&snapshot, threads_.heap_);
        std::construct_at(&leaving_, threads_.heap_);
        if (SideStack* const running = fiber_ != nullptr ? fiber_ : own_side_stack_) {
            std::construct_at(&running->words);
        }
        fiber_ = nullptr;
        forget_thread();
        if (own_side_stack_ != nullptr) {
            threads_.side_stacks.wake(*own_side_stack_);
        }
    }
}

void Mutator::on_stop_signal(std::span<const Address> registers) {
    Mutator* const self = innermost;
    if (read_field(thread_block.busy) || self == nullptr || self->suspended_ ||
        !self->threads_.signal_ || !self->stack_.contains(address_of(__builtin_frame_address(0)))) {
        return; // the collector tries again
    }
    const Uninterrupted scope;
    if (self->is_asked()) {
        self->check_in(registers);
    }
}

} // namespace tenure::detail
