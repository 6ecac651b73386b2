#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tenure::check {

/// One translation unit to check.
struct Job {
    std::filesystem::path directory;
    std::filesystem::path file;
    std::vector<std::string> flags; ///< for Clang

    bool operator==(const Job&) const = default;
};

/// The jobs for the C++ sources at or under `wanted`, or for all if that is empty. `build` is a
/// compile_commands.json or its folder. Throws std::runtime_error, with a message for the user.
std::vector<Job> jobs_for(const std::filesystem::path& build,
                          const std::vector<std::filesystem::path>& wanted);

} // namespace tenure::check
