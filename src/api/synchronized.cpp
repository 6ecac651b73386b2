#include "monitors/bias.hpp"
#include "monitors/locking.hpp"
#include "monitors/monitor.hpp"
#include "os/clean_stack.hpp"

#include <tenure/synchronized.hpp>

namespace tenure {

using namespace detail;

namespace {

std::cv_status wait_on_monitor(const LockEntry* entry, Instant::rep deadline) noexcept {
    const void* const object = locked_object(entry);
    const Monitor monitor{object};
    // Ends any bias, and rules out a new one: the thread takes the lock back through the header.
    identity_of(Object{address_of(object)});
    return monitor.wait(Instant{Instant::duration{deadline}}) ? std::cv_status::no_timeout
                                                              : std::cv_status::timeout;
}

} // namespace

void Synchronized::notify(LockEntry* entry, std::size_t count) noexcept {
    Monitor{locked_object(entry)}.notify(count);
}

Instant Synchronized::deadline_after(std::chrono::duration<double> timeout) noexcept {
    constexpr std::chrono::years as_good_as_never{100};
    if (timeout > as_good_as_never) {
        return Instant::max();
    }
    return Clock::now() + std::chrono::ceil<Duration>(std::max(timeout.zero(), timeout));
}

// Only the thread's own records count the levels, so one unlock gives up every level.
std::cv_status Synchronized::wait_until(LockEntry* entry, Instant deadline) noexcept {
    return os::call_on_clean_stack<wait_on_monitor>(entry, deadline.time_since_epoch().count());
}

} // namespace tenure
