// says: make a Root a tenure::Ref<T>
#include "../node.hpp"

#include <tenure/root.hpp>

struct Holder {
    tenure::Root<Node> node;
    using Fields = tenure::Fields<Holder, &Holder::node>;
};

auto* made = tenure::make<Holder>();
