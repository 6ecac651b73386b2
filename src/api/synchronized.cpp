#include "barriers/object_start.hpp"
#include "barriers/slow_path.hpp"
#include "monitors/lock_stack.hpp"
#include "monitors/monitor.hpp"

#include <tenure/synchronized.hpp>

#include <stdexcept>

namespace tenure {

using namespace detail;

namespace {

std::cv_status wait_on_monitor(const HeldLock* held, Instant::rep deadline) noexcept {
    return Monitor{held->object()}.wait(Instant{Instant::duration{deadline}})
               ? std::cv_status::no_timeout
               : std::cv_status::timeout;
}

} // namespace

HeldLock& Synchronized::lock(const void* object) {
    const HeapCore& core = running_thread("locked a monitor").core;
    const Object whole =
        core.memory.regions.span().contains(address_of(object)) ? object_around(object) : Object{};
    if (!whole) {
        throw std::invalid_argument{"tenure: Synchronized needs an object of the heap that this "
                                    "thread is attached to, not null or any other address"};
    }
    const RootTable& roots = *core.roots;
    const Monitor monitor{pointer_to(whole.address())};
    if (HeldLock* const held = monitor.is_locked() ? LockStack::find(roots, whole) : nullptr) {
        ++held->depth;
        return *held;
    }
    HeldLock& held = LockStack::push(roots, whole);
    monitor.enter();
    return held;
}

Synchronized::~Synchronized() {
    if (--held_.depth == 0) {
        const Monitor monitor{held_.object()};
        LockStack::remove(held_);
        monitor.exit();
    }
}

void Synchronized::notify_one() noexcept { Monitor{held_.object()}.notify(1); }

void Synchronized::notify_all() noexcept { Monitor{held_.object()}.notify(SIZE_MAX); }

Instant Synchronized::deadline_after(std::chrono::duration<double> timeout) noexcept {
    constexpr std::chrono::years as_good_as_never{100};
    if (timeout > as_good_as_never) {
        return Instant::max();
    }
    return Clock::now() + std::chrono::ceil<Duration>(std::max(timeout.zero(), timeout));
}

// The depth stays in the lock stack, so one unlock gives up every level.
std::cv_status Synchronized::wait_until(Instant deadline) noexcept {
    return os::call_on_clean_stack<wait_on_monitor>(&held_, deadline.time_since_epoch().count());
}

} // namespace tenure
