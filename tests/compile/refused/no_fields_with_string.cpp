// says: just Fields<T> if it has no Refs
#include "../node.hpp"

#include <string>

struct Named {
    std::string name;
};

auto* made = tenure::make<Named>();
