// says: cannot have a virtual base. Inherit without
#include "../node.hpp"

struct Middle : virtual Node {
    virtual int size() { return 1; }
};

struct Leaf : Middle {
    using Fields = tenure::Fields<Leaf>;
};

auto* made = tenure::make<Leaf>();
