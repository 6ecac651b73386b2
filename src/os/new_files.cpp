#include "os/new_files.hpp"

#include "os/fatal.hpp"
#include "os/output.hpp"

#include <fcntl.h>
#include <system_error>
#include <unistd.h>

namespace tenure::detail::os {

int write_new_file(const char* path, mode_t mode, const Callback<int(int)>& write) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0) {
        return errno;
    }
    int error = 0;
    try {
        error = write(descriptor);
    } catch (const std::bad_alloc&) {
        error = ENOMEM;
    }
    if (close(descriptor) != 0 && error == 0 && errno != EINTR) {
        error = errno;
    }
    if (error != 0) {
        unlink(path);
    }
    return error;
}

void write_or_warn(const char* what, const Callback<std::string()>& write) noexcept {
    try {
        try {
            if (const std::string path = write(); !path.empty()) {
                write_all(STDERR_FILENO, text("tenure: %s written to %s\n", what, path.c_str()));
            }
        } catch (const std::system_error& error) {
            const std::string_view message = error.what();
            warn(message.substr(message.find(' ') + 1));
        }
    } catch (const std::bad_alloc&) {
        warn_briefly("no memory for the %s", what);
    }
}

} // namespace tenure::detail::os
