#pragma once

#include <cerrno>
#include <pthread.h>

namespace tenure::detail::os {

/// A scope in which the thread cannot be cancelled, and that leaves errno as it was.
class Uncancelled {
public:
    Uncancelled() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
    ~Uncancelled() {
        pthread_setcancelstate(state_, nullptr);
        errno = errno_;
    }
    Uncancelled(const Uncancelled&) = delete;
    Uncancelled& operator=(const Uncancelled&) = delete;

private:
    int state_ = 0;
    const int errno_ = errno;
};

} // namespace tenure::detail::os
