#pragma once

#include <string>

namespace CLI {
class App;
} // namespace CLI

namespace tenure::cli {

/// The arguments of `tenure ps`, `top`, `metrics` and `cmd`.
class ProcessCommands {
public:
    explicit ProcessCommands(CLI::App& app);
    ProcessCommands(const ProcessCommands&) = delete;
    ProcessCommands& operator=(const ProcessCommands&) = delete;

    // For use once the arguments are parsed.
    [[nodiscard]] bool is_chosen() const;
    void run() const;

private:
    CLI::App& ps_;
    CLI::App& top_;
    CLI::App& metrics_;
    CLI::App& cmd_;
    int process_ = 0;
    double interval_ = 1;
    unsigned frames_ = 0;
    std::string command_;
    std::string file_;
    double timeout_ = 300;
};

} // namespace tenure::cli
