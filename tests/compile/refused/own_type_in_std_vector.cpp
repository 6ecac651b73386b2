// says: cannot see the Refs in a standard container
#include "../node.hpp"

#include <vector>

struct Tree {
    std::vector<Tree> children;
    tenure::Ref<Node> node;
};

auto* made = tenure::make<Tree>();
