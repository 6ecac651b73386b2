// says: Use a plain tenure::Ref<T>, which can be null
#include "../node.hpp"

#include <optional>

struct Holder {
    std::optional<tenure::Ref<Node>> node;
    using Fields = tenure::Fields<Holder, &Holder::node>;
};

auto* made = tenure::make<Holder>();
