#pragma once

#include "workloads/settings.hpp"

#include <string>
#include <vector>

namespace tenure::cli {

enum ExitStatus : int { success = 0, failure = 1, bad_usage = 2 };

/// What `tenure run` or `tenure compare` was asked for.
struct Request {
    workloads::Settings settings;
    std::vector<std::string> heap_flags;
    std::string page_path; ///< empty for no page
    bool json = false;
    bool no_hiccups = false;
};

void run(const Request& request);

/// `run_arguments` would make `tenure` run the same request on one collector.
ExitStatus compare(const Request& request, const std::vector<std::string>& run_arguments);

void print_flags();
void print_flags_as_markdown();

} // namespace tenure::cli
