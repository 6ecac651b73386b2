#pragma once

#include "threads/attachments.hpp"

#include <mutex>

namespace tenure::detail {

/// A lock that a stopped thread may hold. A thread that must wait for it suspends itself first.
/// Otherwise, under -XX:-UseStopSignal, they would deadlock: the pause waits for the waiter's
/// safepoint, and the lock's holder for the pause.
class PatientMutex {
public:
    void lock() {
        if (!plain.try_lock()) {
            const Suspension suspension;
            plain.lock();
        }
    }
    void unlock() { plain.unlock(); }

    std::mutex plain;
};

} // namespace tenure::detail
