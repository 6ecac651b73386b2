// says: virtual base
#include "../node.hpp"

struct Branch final : virtual Node {
    using Fields = Node::Fields::extend<Branch>;
};

auto* made = tenure::make<Branch>();
