#include "profile/allocations.hpp"

#include "profile/pprof.hpp"
#include "profile/profile_file.hpp"
#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tenure::profile {
namespace {

/// Adds the samples of one profile to the sums.
class SampleAdder {
public:
    SampleAdder(const Pprof& profile, Side side, Allocations& sums)
        : profile_{profile}, side_{side}, sums_{sums} {}

    void add(const Pprof::Sample& sample) {
        const NameId type = id_of(sample.type.empty() ? "(unknown type)" : sample.type);
        const Site site = sample.location_ids.empty() ? Site{id_of("(no stack)"), id_of("")}
                                                      : sites_at(sample.location_ids[0]).front();
        sums_.total.add(side_, sample.amounts);
        sums_.types[type].add(side_, sample.amounts);
        sums_.sites[site].add(side_, sample.amounts);

        std::vector<CallTree::Frame> stack = stack_of(sample);
        stack.push_back({type, CallTree::Kind::type});
        sums_.tree.add(stack, side_, sample.amounts);
    }

private:
    NameId id_of(std::string_view name) { return sums_.names.id_of(name); }

    /// At least one, and the innermost first.
    const std::vector<Site>& sites_at(std::uint64_t location_id) {
        std::vector<Site>& sites = sites_by_location_[location_id];
        if (!sites.empty()) {
            return sites;
        }
        const Pprof::Location location = profile_.location(location_id);
        const std::string address =
            fmt::format("{}{}{:#x}", file_name_in(location.module),
                        location.module.empty() ? "" : "+", location.address);
        for (const Pprof::Line& line : location.lines) {
            sites.push_back({id_of(line.function.empty() ? address : line.function),
                             id_of(line.file), line.number});
        }
        if (sites.empty()) {
            sites.push_back({id_of(address), id_of("")});
        }
        return sites;
    }

    /// The outermost frame first. Frames are functions, not lines, so that the graphs of two
    /// builds still match.
    std::vector<CallTree::Frame> stack_of(const Pprof::Sample& sample) {
        constexpr std::size_t kept_at_each_end = Allocations::most_depth / 2;
        std::size_t depth = 0;
        for (const std::uint64_t id : sample.location_ids) {
            depth += sites_at(id).size();
        }
        const bool is_deep = depth > Allocations::most_depth;
        sums_.has_deep_stacks |= is_deep;

        std::vector<CallTree::Frame> stack;
        std::size_t to_skip = is_deep ? depth - Allocations::most_depth : 0;
        for (const std::uint64_t id : sample.location_ids) {
            for (std::span<const Site> rest = sites_at(id); !rest.empty();) {
                if (to_skip == 0 || stack.size() < kept_at_each_end) {
                    stack.push_back({rest.front().function});
                    rest = rest.subspan(1);
                } else {
                    const std::size_t skipped = std::min(to_skip, rest.size());
                    to_skip -= skipped;
                    rest = rest.subspan(skipped);
                }
            }
        }
        if (is_deep) {
            stack.insert(stack.begin() + kept_at_each_end,
                         {id_of("(frames left out)"), CallTree::Kind::omitted});
        }
        std::ranges::reverse(stack);
        return stack;
    }

    const Pprof& profile_;
    const Side side_;
    Allocations& sums_;
    std::unordered_map<std::uint64_t, std::vector<Site>> sites_by_location_;
};

} // namespace

void add_profile(const std::string& path, Side side, Allocations& sums) try {
    const std::string bytes = read_profile_bytes(path);
    const Pprof profile{bytes};
    SampleAdder adder{profile, side, sums};
    profile.for_each_sample([&](const Pprof::Sample& sample) { adder.add(sample); });
    if (side == Side::base) {
        sums.has_base = true;
    } else {
        sums.period = profile.period();
    }
} catch (const std::runtime_error& error) {
    throw std::runtime_error{report::printable(path) + ' ' + error.what()};
}

} // namespace tenure::profile
