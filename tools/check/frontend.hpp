#pragma once

#include "database.hpp"
#include "finding.hpp"

namespace tenure::check {

struct Outcome {
    Findings findings;
    std::string errors; ///< empty if the file compiles
};

/// Throws std::runtime_error if Clang's builtin headers are not installed.
void prepare_clang();

/// Whether the job's file, a header, could be precompiled.
bool precompile(const Job& job, const std::string& output);

/// Parses one translation unit and applies the rules. Several threads may call it at once.
Outcome run_job(const Job& job, bool has_net);

} // namespace tenure::check
