// says: needs Fields of its own
#include "../node.hpp"

#include <tenure/array.hpp>

class Link {
    tenure::Ref<Node> node;
};

auto* made = tenure::make_array<Link>(1);
