#include "os/fatal.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace tenure::detail {

void fatal(const char* format, ...) {
    std::array<char, 1024> message{};
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message.data(), message.size(), format, arguments);
    va_end(arguments);

    // Not through stderr: a stopped thread may hold its lock.
    std::array<char, 1040> line{};
    std::snprintf(line.data(), line.size(), "tenure: %s\n", message.data());
    [[maybe_unused]] const auto written =
        write(STDERR_FILENO, line.data(), std::strlen(line.data()));
    std::abort();
}

} // namespace tenure::detail
