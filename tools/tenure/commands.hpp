#pragma once

#include "workloads/settings.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace tenure::cli {

/// The last two are the shell's, and so tell a failure of `tenure exec` from one of its program.
enum ExitStatus : int {
    success = 0,
    failure = 1,
    bad_usage = 2,
    cannot_run = 126,
    not_found = 127
};

struct CannotExec : std::runtime_error {
    CannotExec(ExitStatus exit_status, const std::string& cause)
        : std::runtime_error{cause}, status{exit_status} {}

    ExitStatus status;
};

/// What `tenure run` or `tenure compare` was asked for.
struct Request {
    workloads::Settings settings;
    std::vector<std::string> heap_flags;
    std::string page_path; ///< empty for no page
    bool json = false;
    bool no_hiccups = false;
    bool default_heap = false; ///< the library's sizes, and not the workload's
};

void run(const Request& request);

/// `run_arguments` would make `tenure` run the same request on one collector.
ExitStatus compare(const Request& request, const std::vector<std::string>& run_arguments);

/// How many arguments are this command's to parse. The rest are the program of `tenure exec`.
int count_own_arguments(int argc, char** argv);

/// Becomes the program that `command` names, on the drop-in libgc. `command` ends with a null.
[[noreturn]] void exec(const std::vector<std::string>& heap_flags, char** command);

/// Becomes the checker, which parses `arguments` itself. They end with a null.
[[noreturn]] void check(char** arguments);

void print_flags();
void print_flags_as_markdown();

} // namespace tenure::cli
