// says: with_bases<Base>
#include "../node.hpp"

struct Branch : Node {
    tenure::Ref<Node> other;
};

auto* made = tenure::make<Branch>();
