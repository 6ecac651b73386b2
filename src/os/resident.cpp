#include "os/resident.hpp"

#include "os/memory.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tenure::detail::os {

// The file is opened each time: a host may close descriptors that it does not know, and a forked
// child has a file of its own.
std::size_t private_resident_bytes() {
    const int callers_error = errno;
    std::array<char, 128> text{};
    ssize_t length = 0;
    if (const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC); file >= 0) {
        length = read(file, text.data(), text.size() - 1);
        close(file);
    }
    std::size_t resident = 0;
    std::size_t shared = 0;
    std::size_t bytes = 0;
    // NOLINTNEXTLINE(cert-err34-c): the kernel's numbers fit
    if (length > 0 && std::sscanf(text.data(), "%*s %zu %zu", &resident, &shared) == 2) {
        bytes = minus_or_zero(resident, shared) * page_bytes();
    } else if (rusage usage{}; getrusage(RUSAGE_SELF, &usage) == 0) {
        bytes = static_cast<std::size_t>(usage.ru_maxrss) * kib;
    }
    errno = callers_error;
    return bytes;
}

Duration coarse_time() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
}

} // namespace tenure::detail::os
