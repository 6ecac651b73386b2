// says: Use tenure::Function
#include "../node.hpp"

#include <functional>

struct Button {
    tenure::Ref<Node> node;
    std::function<void()> on_click;
};

auto* made = tenure::make<Button>();
