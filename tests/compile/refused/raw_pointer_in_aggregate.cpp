// says: Make a raw T* member a tenure::Ref<T>
#include "../node.hpp"

struct Child {
    tenure::Ref<Child> sibling;
    Node* parent;
};

auto* made = tenure::make<Child>();
