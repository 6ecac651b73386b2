#include "child_process.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace tenure::cli {
namespace {

pid_t spawn_self(std::vector<std::string>& arguments, int output) {
    std::string program = std::filesystem::read_symlink("/proc/self/exe");
    std::vector<char*> argv{program.data()};
    for (std::string& argument : arguments) {
        argv.push_back(argument.data());
    }
    argv.push_back(nullptr);

    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error{error, std::generic_category(), "cannot start " + program};
    }
    return child;
}

std::string read_to_end(int descriptor) {
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = read(descriptor, buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return text;
}

std::string failure_of(int status) {
    if (WIFSIGNALED(status)) {
        return fmt::format("was ended by signal {}", WTERMSIG(status));
    }
    return status == 0 ? "" : fmt::format("failed with status {}", WEXITSTATUS(status));
}

} // namespace

ChildResult run_self(std::vector<std::string> arguments) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot make a pipe"};
    }
    const auto [read_end, write_end] = ends;
    const pid_t child = spawn_self(arguments, write_end);
    close(write_end);
    std::string output = read_to_end(read_end);
    close(read_end);

    int status = 0;
    waitpid(child, &status, 0);
    return {.output = std::move(output),
            .exit_status = WEXITSTATUS(status),
            .failure = failure_of(status)};
}

} // namespace tenure::cli
