#include "threads/side_stacks.hpp"

#include "native/thread_cache.hpp"

#include "os/rules.hpp"

#include <tenure/detail/thread_block.hpp>

namespace tenure::detail {

SideStacks::~SideStacks() {
    for (SideStack* stack = head_; stack != nullptr;) {
        delete std::exchange(stack, stack->next_);
    }
}

SideStack& SideStacks::acquire(Span span) {
    SideStack* stack = spare_.with_any([&](SideStack*& spare) {
        spare = spare != nullptr ? spare : released_.exchange(nullptr);
        return spare != nullptr ? std::exchange(spare, spare->next_free_) : nullptr;
    });
    if (stack == nullptr) {
        const UnscannedScope unscanned;
        stack = new SideStack{*this};
        stack->next_ = head_;
        while (!head_.compare_exchange_weak(stack->next_, stack)) {
        }
    }
    stack->span = span;
    stack->constructing = nullptr;
    stack->words.clear();
    return *stack;
}

void SideStacks::release(SideStack& stack) {
    const Uninterrupted scope;
    wake(stack);
    stack.next_free_ = released_;
    while (!released_.compare_exchange_weak(stack.next_free_, &stack)) {
    }
}

void SideStacks::put_to_sleep(SideStack& stack) {
    TENURE_RULE(read_field(thread_block.busy), "a side stack is locked only while Uninterrupted");
    const std::lock_guard lock{stack.lock_};
    stack.asleep_ = true;
}

// Every waking during a gathering is reported, not only the first: in C4, a thread that has not yet
// answered the handshake may put the stack to sleep again, with other words.
void SideStacks::wake(SideStack& stack) {
    const std::lock_guard lock{stack.lock_};
    if (std::exchange(stack.asleep_, false) && gathering_) {
        woken_words_.with_any([&](MappedVector<Address>& words) {
            // Checked again inside the lane: if the gathering has ended, the collector may have
            // emptied it already, and the next gathering would find these words.
            if (gathering_) {
                words.append(stack.words);
            }
        });
    }
}

// A thread that the child lacks may have been in a lane. The child forgets what the lanes hold.
void SideStacks::prepare_fork(ForkPlan& plan) {
    plan.renew(spare_);
    plan.renew(woken_words_);
    plan.in_child([this] {
        for (SideStack* stack = head_; stack != nullptr; stack = stack->next_) {
            std::construct_at(&stack->lock_);
        }
    });
}

} // namespace tenure::detail
