#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tenure::check {

/// Those of a g++ or clang++ command's flags that decide what the source means, as Clang takes
/// them.
std::vector<std::string> flags_for_clang(const std::vector<std::string>& command,
                                         const std::filesystem::path& directory);

} // namespace tenure::check
