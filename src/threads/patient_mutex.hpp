#pragma once

#include "threads/attachments.hpp"

#include <mutex>

namespace tenure::detail {

/// A lock that a stopped thread may hold. Whoever waits for it is suspended, or with no stop signal
/// the pause would wait for that thread in turn.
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
