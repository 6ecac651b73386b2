#include "runtime/out_of_memory_actions.hpp"

#include "config/config.hpp"
#include "os/fatal.hpp"
#include "os/output.hpp"
#include "threads/attachments.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <spawn.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace tenure::detail {
namespace {

/// The same as HotSpot's, which supervisors look for.
constexpr int out_of_memory_status = 3;

// Not system(), which changes the handling of signals in the whole process while it waits.
void run_in_shell(std::string commands) {
    for (std::size_t at = commands.find("%p"); at != std::string::npos; at = commands.find("%p")) {
        commands.replace(at, 2, std::to_string(getpid()));
    }
    std::string shell = "/bin/sh";
    std::string option = "-c";
    const std::array<char*, 4> arguments{shell.data(), option.data(), commands.data(), nullptr};
    pid_t child = 0;
    if (const int error =
            posix_spawn(&child, shell.c_str(), nullptr, nullptr, arguments.data(), environ);
        error != 0) {
        throw std::system_error{error, std::generic_category(), shell};
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
}

} // namespace

void act_on_out_of_memory(const Config& config, const char* cause) noexcept {
    if (!config.on_out_of_memory.empty()) {
        // Other threads that run out wait here, or they might end the process under the command.
        static constinit std::once_flag once;
        const Suspension suspension;
        std::call_once(once, [&] {
            try {
                run_in_shell(config.on_out_of_memory);
            } catch (const std::exception& error) {
                warn_briefly("cannot run the command of OnOutOfMemoryError (%s)", error.what());
            }
        });
    }
    if (config.crash_on_out_of_memory) {
        fatal("aborting due to OutOfMemory: %s", cause);
    }
    if (config.exit_on_out_of_memory) {
        std::array<char, 256> line{};
        std::snprintf(line.data(), line.size(), "tenure: terminating due to OutOfMemory: %s\n",
                      cause);
        os::write_all(STDERR_FILENO, line.data());
        // Not exit(): destructors would need the full heap, while other threads still use it.
        _exit(out_of_memory_status);
    }
}

} // namespace tenure::detail
