#pragma once

#include <filesystem>

namespace tenure::cli {

/// Where the files that come with the command may be. Both are relative to it, so a tree can move.
struct OwnFolders {
    std::filesystem::path installed;
    std::filesystem::path built;
};

OwnFolders own_folders();

} // namespace tenure::cli
