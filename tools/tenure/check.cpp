#include "commands.hpp"
#include "own_folders.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace tenure::cli {

void check(char** arguments) {
    std::vector<char*> command{nullptr};
    do {
        command.push_back(*arguments);
    } while (*arguments++ != nullptr);

    const auto [installed, built] = own_folders();
    for (const std::filesystem::path& folder : {installed, built}) {
        std::string program = folder / "tenure-check";
        command.front() = program.data();
        execv(program.c_str(), command.data());
        if (errno != ENOENT && errno != ENOTDIR) {
            const char* const reason = std::strerror(errno);
            throw CannotExec{cannot_run, fmt::format("cannot run {}: {}", program, reason)};
        }
    }
    throw CannotExec{not_found,
                     fmt::format("there is no tenure-check in {}. It needs Clang 14's libraries "
                                 "(Debian's libclang-dev, libclang-cpp-dev and llvm-dev): install "
                                 "them, then configure and build Tenure again",
                                 installed.c_str())};
}

} // namespace tenure::cli
