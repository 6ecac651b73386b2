// says: a type with a union needs Fields
#include "../node.hpp"

struct Tagged {
    tenure::Ref<Node> node;
    union {
        int integer;
        float real;
    };
};

auto* made = tenure::make<Tagged>();
