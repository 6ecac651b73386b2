// says: cannot have a virtual base. Inherit without
#include "../node.hpp"

struct Branch : virtual Node {
    using Fields = Node::Fields::extend<Branch>;
};

auto* made = tenure::make<Branch>();
