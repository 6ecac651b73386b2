#pragma once

#include <tenure/make.hpp>

struct Node {
    tenure::Ref<Node> next;
    int value = 0;
    using Fields = tenure::Fields<Node, &Node::next>;
};
