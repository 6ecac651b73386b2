#pragma once

#include "process/commands.hpp"

#include <memory>
#include <vector>

namespace tenure::process {

/// The whole of the terminal. It is given back as it was, also after Ctrl-C, Ctrl-Z or SIGTERM.
/// One may exist at a time.
class Terminal {
public:
    /// Null if standard output is not a terminal with a cursor to move.
    static std::unique_ptr<Terminal> take();

    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    /// If a signal asked the process to end, it ends here by that signal.
    ~Terminal();

    /// Cuts off what does not fit.
    void show(const std::vector<std::string>& lines);

    /// Returns false at once if the user wants to leave.
    bool wait(Seconds duration);

private:
    Terminal() = default;

    void draw();

    std::vector<std::string> lines_;
    bool reads_keys_ = false;
};

} // namespace tenure::process
