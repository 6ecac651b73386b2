// says: one Ref for each alternative
#include "../node.hpp"

#include <variant>

struct Holder {
    std::variant<int, tenure::Ref<Node>> node;
    using Fields = tenure::Fields<Holder, &Holder::node>;
};

auto* made = tenure::make<Holder>();
