#include "profile/flame_graph.hpp"

#include "report/page.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace tenure::profile {
namespace {

using Node = CallTree::Node;

/// What a browser lays out without a long wait.
constexpr std::size_t most_shown_frames = 30'000;
constexpr std::size_t label_width = 80;

/// A leaf, or several that are joined. Growth and shrinkage are kept apart, so that they never
/// cancel out in the graph.
struct Widths {
    void add(const Tally& leaf) {
        for (std::size_t measure = 0; measure < measure_count; ++measure) {
            const double kept = std::min(leaf.current[measure], leaf.base[measure]);
            grown[measure] += leaf.current[measure] - kept;
            shrunk[measure] += leaf.base[measure] - kept;
            same[measure] += kept;
        }
    }

    Amounts grown{};
    Amounts shrunk{};
    Amounts same{};
};

/// For each node, the largest share of the graph's width that it has in any of the page's views.
/// No child has more than its parent.
std::vector<double> largest_shares(const std::vector<Node>& nodes) {
    std::vector<double> shares(nodes.size());
    const auto weigh_by = [&](auto width_of) {
        std::vector<double> widths(nodes.size());
        for (std::size_t index = nodes.size() - 1; index > 0; --index) {
            widths[index] += width_of(nodes[index].own);
            widths[nodes[index].parent] += widths[index];
        }
        for (std::size_t index = 0; index < nodes.size() && widths[0] > 0; ++index) {
            shares[index] = std::max(shares[index], widths[index] / widths[0]);
        }
    };
    for (const Measure measure : {allocated_objects, allocated_bytes, used_objects, used_bytes}) {
        weigh_by([=](const Tally& own) { return std::abs(own.change(measure)); });
        weigh_by(
            [=](const Tally& own) { return std::max(own.current[measure], own.base[measure]); });
    }
    return shares;
}

/// The share that a node must exceed to be shown.
double least_share(std::vector<double> shares) {
    if (shares.size() <= most_shown_frames) {
        return 0;
    }
    std::ranges::nth_element(shares, shares.begin() + most_shown_frames, std::greater{});
    return shares[most_shown_frames];
}

struct ShownFrame {
    CallTree::Frame frame;
    std::size_t parent = 0;
    Widths own;
    std::size_t small_children = 0; ///< the frame that stands for them, once there is one
};

/// Under each parent, one frame `small` stands for all that are too small, and for the tree's own
/// leaf of that name.
std::vector<ShownFrame> shown_frames(const std::vector<Node>& nodes, CallTree::Frame small) {
    const std::vector<double> shares = largest_shares(nodes);
    const double least = least_share(shares);
    std::vector<ShownFrame> shown{{nodes[0].frame, 0, {}}};
    std::vector<std::size_t> shown_as(nodes.size());
    for (std::size_t index = 1; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        const std::size_t parent = shown_as[node.parent];
        if (shares[index] > least && node.frame != small) {
            shown_as[index] = shown.size();
            shown.push_back({node.frame, parent, {}});
        } else if (node.parent != 0 && shares[node.parent] <= least) {
            shown_as[index] = parent;
        } else {
            if (shown[parent].small_children == 0) {
                shown[parent].small_children = shown.size();
                shown.push_back({small, parent, {}});
            }
            shown_as[index] = shown[parent].small_children;
        }
        shown[shown_as[index]].own.add(node.own);
    }
    return shown;
}

} // namespace

NLOHMANN_JSON_SERIALIZE_ENUM(CallTree::Kind, {{CallTree::Kind::function, "function"},
                                              {CallTree::Kind::type, "type"},
                                              {CallTree::Kind::omitted, "omitted"}})

std::string flame_graph_json(const Allocations& sums) {
    using nlohmann::json;
    json names = json::array();
    json frames = json::array();
    std::unordered_map<NameId, std::size_t> name_indexes;
    for (const ShownFrame& shown : shown_frames(sums.tree.nodes(), sums.tree.overflow())) {
        const auto [name, is_new] = name_indexes.try_emplace(shown.frame.name, names.size());
        if (is_new) {
            const std::string& full = sums.names[shown.frame.name];
            names.push_back(
                {{"full", report::printable(full)}, {"label", abridged(full, label_width)}});
        }
        json frame{{"name", name->second}, {"kind", shown.frame.kind}, {"parent", shown.parent}};
        const auto add_unless_zero = [&](const char* key, const Amounts& amounts) {
            if (amounts != Amounts{}) {
                frame[key] = amounts;
            }
        };
        add_unless_zero("grown", shown.own.grown);
        add_unless_zero("shrunk", shown.own.shrunk);
        add_unless_zero("same", shown.own.same);
        frames.push_back(std::move(frame));
    }
    return json{
        {"compares", sums.has_base}, {"names", std::move(names)}, {"frames", std::move(frames)}}
        .dump(-1, ' ', false, json::error_handler_t::replace);
}

} // namespace tenure::profile
