#pragma once

#include "database.hpp"

namespace tenure::check {

/// Parsing <tenure/tenure.hpp> is most of the work for a small file. While this lives, jobs that
/// have the same flags and start by including it load one precompiled copy from a temporary file.
class SharedPrefix {
public:
    explicit SharedPrefix(std::vector<Job>& jobs);
    ~SharedPrefix();
    SharedPrefix(const SharedPrefix&) = delete;
    SharedPrefix& operator=(const SharedPrefix&) = delete;

private:
    /// The precompiled header, or an empty name if it cannot be made: the jobs then do without.
    std::string precompile_for(const Job& job);
    std::string temporary_file(const char* extension);

    std::vector<std::string> files_;
};

} // namespace tenure::check
