#pragma once

#include "profile/code_places.hpp"

#include <chrono>

namespace tenure::detail {

struct AllocationProfile {
    std::vector<AllocationSite> sites;
    std::size_t interval = 0;
    std::chrono::nanoseconds duration{}; ///< of the sampling, which goes on until now
    Linking linking = Linking::with_program;
};

/// The profile as a message of pprof's profile.proto, with the names and lines of its frames. The
/// library's own frames are left out.
std::string encode_as_pprof(const AllocationProfile& profile);

/// What each result of that starts with.
std::string pprof_signature();

} // namespace tenure::detail
