#pragma once

#include "profile/amounts.hpp"
#include "profile/names.hpp"

#include <span>
#include <vector>

namespace tenure::profile {

/// Stacks that share their outer frames. Only a leaf has amounts of its own.
class CallTree {
public:
    enum class Kind : std::uint8_t {
        function,
        type,
        omitted, ///< it stands for frames that are not kept
    };

    struct Frame {
        NameId name{};
        Kind kind = Kind::function;

        bool operator==(const Frame&) const = default;
    };

    struct Node {
        Frame frame;
        std::uint32_t parent = 0; ///< always an earlier node
        Tally own;
    };

    /// In a tree of this size, a stack ends where it would need a new node.
    static constexpr std::size_t most_nodes = 1'000'000;

    /// Such a stack gets `overflow` as its leaf.
    CallTree(Frame root, Frame overflow) : overflow_{overflow}, nodes_{{root, 0, {}}} {}

    /// `stack` has the outermost frame first.
    void add(std::span<const Frame> stack, Side side, const Amounts& amounts);

    /// The root is first.
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    [[nodiscard]] Frame overflow() const { return overflow_; }
    [[nodiscard]] bool has_overflowed() const { return nodes_.size() > most_nodes; }

private:
    std::uint32_t child_of(std::uint32_t parent, Frame frame);

    Frame overflow_;
    std::vector<Node> nodes_;
    std::unordered_map<std::uint64_t, std::uint32_t> children_;
};

} // namespace tenure::profile
