#pragma once

#include "object/object.hpp"
#include "os/futex.hpp"

namespace tenure::detail {

/// A thread that is parked on an object's monitor. It lives on that thread's stack.
struct Waiter {
    explicit Waiter(Object monitor) : object{monitor} {}

    const Object object;
    Waiter* next = nullptr;
    bool others_remain = false; ///< when it was woken, more threads were queued for the lock
    os::FutexWord woken{0};
};

/// Waiters in order of arrival. Those of several objects may share one queue.
class WaitQueue {
public:
    void push(Waiter& waiter) {
        waiter.next = nullptr;
        (last_ == nullptr ? first_ : last_->next) = &waiter;
        last_ = &waiter;
    }

    /// Takes out the first waiter for `object`, or returns null.
    Waiter* pop(Object object) {
        return take_first([&](const Waiter& waiter) { return waiter.object == object; });
    }

    /// Says whether `waiter` was in the queue.
    bool remove(const Waiter& waiter) {
        return take_first([&](const Waiter& other) { return &other == &waiter; }) != nullptr;
    }

    [[nodiscard]] bool has(Object object) const {
        const Waiter* waiter = first_;
        while (waiter != nullptr && waiter->object != object) {
            waiter = waiter->next;
        }
        return waiter != nullptr;
    }

private:
    template <class Matches>
    Waiter* take_first(Matches matches) {
        Waiter* previous = nullptr;
        for (Waiter* waiter = first_; waiter != nullptr; waiter = waiter->next) {
            if (matches(*waiter)) {
                (previous == nullptr ? first_ : previous->next) = waiter->next;
                last_ = last_ == waiter ? previous : last_;
                return waiter;
            }
            previous = waiter;
        }
        return nullptr;
    }

    Waiter* first_ = nullptr;
    Waiter* last_ = nullptr;
};

} // namespace tenure::detail
