// says: needs Fields of its own
#include "../node.hpp"

class Link {
    tenure::Ref<Node> node;
};

auto* made = tenure::make<Link>();
