#include "os/output.hpp"

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <unistd.h>

namespace tenure::detail::os {

int write_all(int descriptor, std::string_view bytes) {
    sigset_t blocked;
    sigset_t previous;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);

    const int callers_errno = errno;
    int error = 0;
    while (!bytes.empty() && error == 0) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    if (error == EPIPE || error == EFBIG) {
        sigemptyset(&blocked);
        sigaddset(&blocked, error == EPIPE ? SIGPIPE : SIGXFSZ);
        const timespec at_once{};
        sigtimedwait(&blocked, nullptr, &at_once);
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    errno = callers_errno;
    return error;
}

void warn(std::string_view message) {
    write_all(STDERR_FILENO, "tenure: warning: " + std::string{message} + "\n");
}

std::string text(const char* format, ...) {
    char* made = nullptr;
    std::va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&made, format, arguments);
    va_end(arguments);
    if (length < 0) {
        throw std::bad_alloc{};
    }
    return std::unique_ptr<char, void (*)(void*)>{made, std::free}.get();
}

} // namespace tenure::detail::os
