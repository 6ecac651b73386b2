#include "os/fatal.hpp"

#include "os/output.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace tenure::detail {
namespace {

// Not through stderr: a stopped thread may hold its lock.
__attribute__((format(printf, 2, 0))) void print_line(const char* prefix, const char* format,
                                                      std::va_list arguments) {
    std::array<char, 1024> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    std::array<char, 1056> line{};
    std::snprintf(line.data(), line.size(), "tenure: %s%s\n", prefix, message.data());
    os::write_all(STDERR_FILENO, line.data());
}

} // namespace

void fatal(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
    std::abort();
}

void warn_briefly(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", format, arguments);
    va_end(arguments);
}

} // namespace tenure::detail
