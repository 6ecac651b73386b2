// says: Use a tenure::Variant
#include "../node.hpp"

#include <variant>

struct Holder {
    std::variant<int, tenure::Ref<Node>> node;
    using Fields = tenure::Fields<Holder, &Holder::node>;
};

auto* made = tenure::make<Holder>();
