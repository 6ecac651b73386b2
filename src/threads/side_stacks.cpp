#include "threads/side_stacks.hpp"

#include <tenure/detail/thread_block.hpp>

namespace tenure::detail {

SideStacks::~SideStacks() {
    for (SideStack* stack = head_; stack != nullptr;) {
        delete std::exchange(stack, stack->next_);
    }
}

SideStack& SideStacks::acquire(Span span) {
    SideStack* stack = nullptr;
    {
        const Uninterrupted scope;
        const std::lock_guard lock{lock_};
        if (free_ != nullptr) {
            stack = std::exchange(free_, free_->next_free_);
        }
    }
    if (stack == nullptr) {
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
    const std::lock_guard lock{lock_};
    stack.next_free_ = std::exchange(free_, &stack);
}

void SideStacks::put_to_sleep(SideStack& stack) {
    const std::lock_guard lock{stack.lock_};
    stack.asleep_ = true;
}

// Each nap is reported, since in C4 a thread that has yet to check in may put it to sleep again.
void SideStacks::wake(SideStack& stack) {
    const std::lock_guard own_lock{stack.lock_};
    if (std::exchange(stack.asleep_, false) && gathering_) {
        const std::lock_guard lock{lock_};
        if (gathering_) {
            woken_words_.append(stack.words);
        }
    }
}

void SideStacks::prepare_fork(ForkPlan& plan) {
    plan.hold(lock_);
    plan.in_child([this] {
        for (SideStack* stack = head_; stack != nullptr; stack = stack->next_) {
            std::construct_at(&stack->lock_);
        }
    });
}

} // namespace tenure::detail
