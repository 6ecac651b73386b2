#include "profile/call_tree.hpp"

namespace tenure::profile {
namespace {

std::uint64_t key_of(std::uint32_t parent, CallTree::Frame frame) {
    // A full tree gains at most one more leaf for each node.
    static_assert(2 * CallTree::most_nodes < 1 << 30);
    return std::uint64_t{parent} << 34 | static_cast<std::uint64_t>(frame.kind) << 32 |
           static_cast<std::uint64_t>(frame.name);
}

} // namespace

std::uint32_t CallTree::child_of(std::uint32_t parent, Frame frame) {
    const auto [entry, is_new] =
        children_.try_emplace(key_of(parent, frame), static_cast<std::uint32_t>(nodes_.size()));
    if (is_new) {
        nodes_.push_back({frame, parent, {}});
    }
    return entry->second;
}

void CallTree::add(std::span<const Frame> stack, Side side, const Amounts& amounts) {
    std::uint32_t node = 0;
    for (const Frame frame : stack) {
        if (nodes_.size() >= most_nodes && !children_.contains(key_of(node, frame))) {
            node = child_of(node, overflow_);
            break;
        }
        node = child_of(node, frame);
    }
    nodes_[node].own.add(side, amounts);
}

} // namespace tenure::profile
