#include "own_folders.hpp"

namespace tenure::cli {

OwnFolders own_folders() {
    // The kernel has resolved any links, so ".." can be taken at its word.
    const std::filesystem::path bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return {(bin / TENURE_BIN_TO_LIB / "tenure").lexically_normal(),
            (bin / "../lib/tenure").lexically_normal()};
}

} // namespace tenure::cli
