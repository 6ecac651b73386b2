// says: Make a raw T* member a tenure::Ref<T>
#include "../node.hpp"

struct Holder {
    Node* node;
    using Fields = tenure::Fields<Holder, &Holder::node>;
};

auto* made = tenure::make<Holder>();
