// says: tenure::make_array
#include "../node.hpp"

#include <vector>

struct Holder {
    std::vector<tenure::Ref<Node>> nodes;
    using Fields = tenure::Fields<Holder, &Holder::nodes>;
};

auto* made = tenure::make<Holder>();
