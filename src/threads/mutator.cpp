#include "threads/mutator.hpp"

#include "native/thread_cache.hpp"
#include "os/clean_stack.hpp"
#include "os/malloc_rule.hpp"
#include "os/own_stack.hpp"
#include "os/signals.hpp"
#include "os/thread_id.hpp"
#include "threads/threads.hpp"

namespace tenure::detail {

constinit __thread ThreadBlock thread_block __attribute__((tls_model("initial-exec")));

void report_nested_scope() noexcept {
    fatal("a rule of the library is broken: Uninterrupted and SlowPath scopes do not nest");
}

Mutator::Mutator(Threads& threads)
    : snapshot{threads.heap_}, threads_{threads}, calls_{threads.calls_}, leaving_{threads.heap_} {}

void Mutator::trip(ThreadBlock& block) {
    write_field(block.limit, Address{0});
    write_field(block.load_bad, tripped_mask);
    write_field(block.store_bad, tripped_mask);
    write_field(block.initialise_bad, tripped_mask);
    write_field(block.root_bad, tripped_mask);
}

void Mutator::open_fast_paths() {
    write_field(thread_block.limit, window.end);
    if (threads_.barriers_always_slow_) {
        return;
    }
    write_field(thread_block.load_bad, masks.load_bad);
    write_field(thread_block.store_bad, masks.store_bad | watch.stores);
    write_field(thread_block.initialise_bad, masks.load_bad | watch.initialisers);
    write_field(thread_block.root_bad, masks.store_bad | colour::lent);
    // The stores above may have overwritten masks that a collector had just tripped. That collector
    // advanced the epoch first, and the read-modify-write keeps this load of the epoch after those
    // stores.
    if (answered_.fetch_add(0) != calls_.epoch.load() || calls_.frozen != 0 ||
        has_outlived_heap()) {
        trip(thread_block);
    }
}

void Mutator::close_fast_paths() {
    if (thread_block.locks.settle != nullptr) {
        thread_block.locks.settle();
    }
    trip(thread_block);
    window.start = thread_block.top;
}

// The masks stay tripped: an interrupted load must not judge an old word by a new mask.
void Mutator::restore_block() {
    thread_block.top = window.start;
    thread_block.nursery = &nursery_window;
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

Span Mutator::stack_around(Address address) const {
    return fiber_ != nullptr ? fiber_->span : os::own_stack(address);
}

Span Mutator::stack() const { return stack_around(address_of(__builtin_frame_address(0))); }

void Mutator::scrub_dead_frames(std::size_t bytes) const {
    os::scrub_below(stack_around(address_of(__builtin_frame_address(0)) - 2 * bytes),
                    snapshot.may_be_nested() ? 0 : bytes);
}

// A thread that calls the library has finished any switch of stacks, so it needs no carried words.
void Mutator::take_snapshot(const os::Interruption* interruption) {
    carried_ = interruption == nullptr ? std::span<const Address>{} : carried_;
    snapshot.take(fiber_span(), interruption);
    snapshot.add(carried_);
}

SideStack& Mutator::own_side_stack() {
    if (own_side_stack_ == nullptr) {
        own_side_stack_ = &threads_.side_stacks.acquire({});
    }
    return *own_side_stack_;
}

// The thread may be stopped while it copies. Then its stack still pins all that the copy points to.
SideStack& Mutator::copy_running_stack() {
    SideStack& running = fiber_ != nullptr ? *fiber_ : own_side_stack();
    {
        const Uninterrupted scope;
        carried_ = {};
        leaving_.take(fiber_span(), nullptr);
    }
    const UnscannedScope unscanned;
    running.words.assign(leaving_.words().begin(), leaving_.words().end());
    return running;
}

void Mutator::enter(SideStack& next) {
    SideStacks::put_to_sleep(fiber_ != nullptr ? *fiber_ : *own_side_stack_);
    threads_.side_stacks.wake(next);
    fiber_ = &next == own_side_stack_ ? nullptr : &next;
    thread_block.scanned_bytes = 0;
    carried_ = next.words;
}

void Mutator::check_in(const os::Interruption* interruption) {
    TENURE_RULE(this == innermost && !suspended_, "only a record's own running thread checks in");
    stop_dozing();
    close_fast_paths();
    // A signal may have interrupted malloc, so only a thread that polls waits for a fork.
    const bool polls = interruption == nullptr;
    const std::optional<os::SystemCall> call = polls ? std::nullopt : interruption->system_call();
    // The thread runs none of the program's code in here, so one snapshot serves every request.
    bool has_snapshot = false;
    const auto need_snapshot = [&] {
        if (!std::exchange(has_snapshot, true)) {
            take_snapshot(interruption);
        }
    };
    for (bool asked = is_asked(); asked || (polls && calls_.frozen != 0); asked = is_asked()) {
        const Instant start = Clock::now();
        const bool waits = !asked || threads_.is_stopping();
        if (waits || threads_.checkpoint_->needs_stacks()) {
            need_snapshot();
        }
        if (waits) {
            give_up_ownership();
            take_ownership(polls);
        } else {
            threads_.answer(*this, start);
        }
    }
    restore_block();
    if (call) {
        need_snapshot();
        doze(*call);
    } else if (polls) {
        // The scan and the checkpoint have left pointers below this frame and in registers.
        scrub_dead_frames(kib);
    }
}

void Mutator::doze(const os::SystemCall& call) {
    // If the thread wakes and makes a Pin, that calls the library, which takes the record back.
    thread_block.scanned_bytes = 0;
    sleep_.begin(call);
    dozing_ = true;
    give_up_ownership();
}

// Unlike take_ownership(), this must not wait for a pause that has yet to claim the record: that
// pause will not accept the snapshot of a thread that has woken. The pause hands the record back
// instead.
void Mutator::wake() {
    for (os::Backoff backoff;; backoff.wait()) {
        Status status = Status::suspended;
        if (status_.compare_exchange_strong(status, Status::running) || status != Status::claimed) {
            break;
        }
        if (!is_asked() && threads_.is_stopping()) {
            // With a limit, since this pause may end and the next begin before the wait does.
            os::wait_while_equal(threads_.stopping_, 1, std::chrono::milliseconds{1});
        }
    }
    dozing_ = false;
    restore_block();
}

void Mutator::suspend(bool scan_stack) {
    stop_dozing();
    close_fast_paths();
    if (scan_stack) {
        take_snapshot(nullptr);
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

// In a forked child. The record's thread has gone, unless it is the one that called fork(). Either
// way the fork's handshake took its buffers, and it then stayed out of slow paths that poll.
void Mutator::note_fork() {
    signalled_ = false;
    for (const Mutator* own = innermost; own != nullptr; own = own->outer_) {
        if (own == this) {
            id_ = os::thread_id();
            ++(lasting_ ? threads_.references_ : threads_.scoped_);
            threads_.holders_ += holds_heap_ ? 1 : 0;
            return;
        }
    }
    if (in_use_) {
        in_use_ = false;
        holds_heap_ = false;
        lasting_ = false;
        dozing_ = false;
        status_ = Status::suspended;
        suspended_ = true;
        // It may have been growing these lists, so their memory is left behind with it.
        std::construct_at(&snapshot, threads_.heap_);
        std::construct_at(&leaving_, threads_.heap_);
        if (SideStack* const running = fiber_ != nullptr ? fiber_ : own_side_stack_) {
            std::construct_at(&running->words);
        }
        fiber_ = nullptr;
        abandon_scopes();
        forget_thread();
        if (own_side_stack_ != nullptr) {
            threads_.side_stacks.wake(*own_side_stack_);
        }
    }
}

// A thread can be stopped only on its own stack or its current fiber's: on any other, its frames
// cannot be found. The handler itself may be on the alternate stack, as long as the code that it
// interrupted was not.
bool Mutator::can_stop_at(const os::Interruption& interruption) const {
    const Address position = interruption.is_exact() ? interruption.stack_pointer()
                                                     : address_of(__builtin_frame_address(0));
    return !interruption.was_on_alternate_stack() && stack_around(position).contains(position);
}

// If the thread declines, the collector signals it again.
void Mutator::on_stop_signal(const os::Interruption& interruption) {
    Mutator* const self = innermost;
    if (read_field(thread_block.busy) || self == nullptr || self->suspended_ ||
        !self->threads_.signal_) {
        return;
    }
    const Uninterrupted scope;
    const os::MallocBan ban;
    if (self->is_asked() && self->can_stop_at(interruption)) {
        self->stop_dozing();
        if (self->is_asked()) {
            self->threads_.pass_on_signals(self);
        }
        self->check_in(&interruption);
    }
}

} // namespace tenure::detail
