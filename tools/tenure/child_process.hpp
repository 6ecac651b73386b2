#pragma once

#include <string>
#include <vector>

namespace tenure::cli {

struct ChildResult {
    std::string output;
    int exit_status = 0; ///< 0 also if a signal ended it
    std::string failure; ///< how it ended, or empty if it succeeded
};

/// Runs this program again with `arguments`, and waits for it. It shares standard error. Throws
/// std::system_error if it cannot start.
ChildResult run_self(std::vector<std::string> arguments);

} // namespace tenure::cli
