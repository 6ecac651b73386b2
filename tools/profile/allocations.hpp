#pragma once

#include "profile/call_tree.hpp"

#include <compare>
#include <map>

namespace tenure::profile {

/// A line that allocates.
struct Site {
    NameId function{};
    NameId file{};
    std::uint64_t line = 0;

    auto operator<=>(const Site&) const = default;
};

/// The sums over one profile, or over two that are compared.
struct Allocations {
    /// A deeper stack keeps half as many frames at each end.
    static constexpr std::size_t most_depth = 200;

    Names names;
    Tally total;
    std::map<Site, Tally> sites;
    std::map<NameId, Tally> types;
    CallTree tree{{names.id_of("all")}, {names.id_of("(other frames)"), CallTree::Kind::omitted}};
    std::uint64_t period = 0; ///< of the current profile
    bool has_base = false;
    bool has_deep_stacks = false;
};

/// Throws std::runtime_error, which names the file.
void add_profile(const std::string& path, Side side, Allocations& sums);

} // namespace tenure::profile
