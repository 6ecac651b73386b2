// says: needs Fields of its own
#include "../node.hpp"

class Link {
    tenure::Ref<Node> node;
};

struct Holder {
    Link link;
    using Fields = tenure::Fields<Holder, &Holder::link>;
};

auto* made = tenure::make<Holder>();
