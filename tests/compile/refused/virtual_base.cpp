// says: cannot have a virtual base. Inherit without
#include "../node.hpp"

struct Branch : virtual Node {
    using Fields = tenure::Fields<Branch>;
};

auto* made = tenure::make<Branch>();
