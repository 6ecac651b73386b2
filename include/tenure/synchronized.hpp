#pragma once

#include <tenure/detail/locking.hpp>
#include <tenure/detail/pointer_like.hpp>

#include <chrono>
#include <condition_variable>

namespace tenure {

/// A scope in which this thread holds an object's monitor, as in Java's `synchronized`. Every
/// managed object has one, at no cost in memory. A thread may lock what it already holds.
///
/// The object stays alive, and may still move. A thread that waits, for the lock or for a
/// notification, holds up no collection. The scope must end on its own thread, attached to the same
/// heap.
///
///     tenure::Synchronized lock{mailbox};
///     lock.wait([&] { return mailbox->letter != nullptr; });
class TENURE_API Synchronized {
    using Clock = std::chrono::steady_clock;

public:
    /// `object` is a pointer, a Ref or a Root. The address of a base, a member or an element stands
    /// for the whole object. Throws std::invalid_argument if it is null or in no managed object.
    template <detail::PointsTo<const void> Pointer>
    [[nodiscard]] TENURE_INLINE explicit Synchronized(const Pointer& object)
        : hold_{detail::lock_monitor(whole(detail::as_pointer(object)))} {}

    TENURE_INLINE ~Synchronized() { detail::unlock_monitor(hold_); }
    Synchronized(const Synchronized&) = delete;
    Synchronized& operator=(const Synchronized&) = delete;

    /// Releases the monitor, however many times this thread has locked it, until a notification.
    /// Then takes it back as it was. It never returns for any other reason.
    void wait() { wait_until(hold_.entry, Clock::time_point::max()); }

    template <class Predicate>
    void wait(Predicate is_done) {
        while (!is_done()) {
            wait();
        }
    }

    /// Holds the monitor again when it returns, also after a timeout.
    template <class Rep, class Period>
    std::cv_status wait_for(std::chrono::duration<Rep, Period> timeout) {
        return wait_until(hold_.entry, deadline_after(timeout));
    }

    /// Returns the predicate's last answer.
    template <class Rep, class Period, class Predicate>
    bool wait_for(std::chrono::duration<Rep, Period> timeout, Predicate is_done) {
        const Clock::time_point deadline = deadline_after(timeout);
        while (!is_done()) {
            if (wait_until(hold_.entry, deadline) == std::cv_status::timeout) {
                return is_done();
            }
        }
        return true;
    }

    /// Chooses the thread that has waited longest. It goes on once the monitor is free.
    void notify_one() noexcept { notify(hold_.entry, 1); }
    void notify_all() noexcept { notify(hold_.entry, SIZE_MAX); }

private:
    template <class T>
    static const void* whole(T* object) noexcept {
        if constexpr (std::is_polymorphic_v<T>) {
            return dynamic_cast<const void*>(object);
        } else {
            return object;
        }
    }

    /// In floating point, so that no timeout overflows.
    static Clock::time_point deadline_after(std::chrono::duration<double> timeout) noexcept;

    // Static, so that the scope itself can stay in registers.
    static std::cv_status wait_until(detail::LockEntry* entry, Clock::time_point deadline) noexcept;
    static void notify(detail::LockEntry* entry, std::size_t count) noexcept;

    const detail::LockHold hold_;
};

} // namespace tenure
