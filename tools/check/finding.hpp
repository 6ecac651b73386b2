#pragma once

#include <compare>
#include <map>
#include <string>

namespace tenure::check {

/// A rule is reported once for a line, however many files, templates or expressions break it there.
struct FindingKey {
    std::string file;
    unsigned line;
    std::string rule;

    auto operator<=>(const FindingKey&) const = default;
};

/// The lines to print for each.
using Findings = std::map<FindingKey, std::string>;

} // namespace tenure::check
