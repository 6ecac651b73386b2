#include "barriers/slow_path.hpp"

#include <tenure/fiber.hpp>

#include <stdexcept>

namespace tenure {

using namespace detail;

namespace {

constexpr const char* using_a_fiber = "made a Fiber or switched to one";

SideStack* acquire_fiber_stack(void* stack, std::size_t bytes) {
    const Address start = address_of(stack);
    if (start == 0 || bytes == 0 || start + bytes < start) {
        throw std::invalid_argument{"tenure: a fiber needs the address and the size of its stack"};
    }
    return &running_thread(using_a_fiber).threads().side_stacks.acquire({start, start + bytes});
}

void switch_stacks(SideStack* next) {
    HeapThread& thread = running_thread(using_a_fiber);
    if (next != nullptr && &next->table != &thread.threads().side_stacks) {
        throw std::invalid_argument{"tenure: this fiber belongs to another heap"};
    }
    SideStack& left = thread.copy_running_stack();
    SideStack& entered = next != nullptr ? *next : thread.own_side_stack();
    if (&left == &entered) {
        return;
    }
    const SlowPath path{using_a_fiber};
    // Invariant "no colour from the future": the fiber may have last run on a thread that has
    // already answered a handshake, and so hold words that this thread's masks cannot judge.
    thread.poll();
    // Collections remember the unfinished objects of running stacks only. A sleeping constructor
    // makes no stores, so remembering its object once, now, is enough.
    for (const Construction* open = thread.constructing; open != nullptr; open = open->outer()) {
        thread.remember_slots(Object{address_of(open->object())});
    }
    // The other fiber's code is not inside this one's scopes.
    thread.abandon_scopes();
    left.constructing = thread.constructing;
    thread.enter(entered);
    thread.constructing = static_cast<const Construction*>(entered.constructing);
}

} // namespace

Fiber::Fiber(void* stack, std::size_t bytes) : stack_{acquire_fiber_stack(stack, bytes)} {}

Fiber::~Fiber() { stack_->table.release(*stack_); }

void Fiber::switch_to(Fiber* next) {
    os::call_on_clean_stack<switch_stacks>(next != nullptr ? next->stack_ : nullptr);
}

} // namespace tenure
