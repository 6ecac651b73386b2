#include "../node.hpp"

#include <tenure/tenure.hpp>

#include <span>

using tenure::Ref;
using tenure::Root;

struct Branch : Node {
    Ref<Branch> twin;
    using Fields = Node::Fields::extend<Branch, &Branch::twin>;
};

static_assert(sizeof(Ref<Node>) == sizeof(Node*));
static_assert(std::is_convertible_v<Ref<Branch>, Node*>);
static_assert(std::is_convertible_v<Ref<Branch>, Ref<const Node>>);
static_assert(!std::is_constructible_v<Ref<Branch>, Ref<Node>>);
static_assert(!std::is_assignable_v<Ref<Node>&, const Node*>);
static_assert(std::equality_comparable<Ref<Node>> && !std::totally_ordered<Ref<Node>>);
static_assert(std::is_nothrow_move_constructible_v<Root<Node>>);
static_assert(std::ranges::contiguous_range<tenure::Array<Ref<Node>>>);
static_assert(std::is_same_v<decltype(Root{std::declval<Ref<Node>>()}), Root<Node>>);

void assign(Node* node, Branch* branch, Root<Node>& root) {
    node->next = {};
    node->next = nullptr;
    node->next = branch;
    node->next = branch->twin;
    node->next = root;
    root = {};
    root = nullptr;
    root = branch;
    root = branch->twin;
    root = Root{branch};
    auto copy = node->next;
    std::swap(copy, node->next);
    (*copy).value = copy->value + copy.get()->value;
}

bool compare(Node* node, Branch* branch, const Root<Node>& root) {
    if (node->next && !root) {
        return node->next == nullptr || nullptr != root;
    }
    return node->next == branch || node != branch->twin || node->next == branch->twin ||
           root == node->next;
}

void sort(tenure::Array<Ref<Node>>& nodes) {
    const auto by_value = [](const Node* a, const Node* b) { return a->value < b->value; };
    const std::span<Ref<Node>> view{nodes};
    std::sort(view.begin(), view.end(), by_value);
    std::ranges::sort(nodes, by_value);
    tenure::stable_sort(nodes, by_value);
}
