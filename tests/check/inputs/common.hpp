#pragma once

#include <tenure/scanned.hpp>
#include <tenure/tenure.hpp>

#include <vector>

using tenure::make, tenure::Ref, tenure::Root;

struct Node {
    Ref<Node> next;
    int value = 0;
};

struct Native {
    int value = 0;
};

// Every input includes this, and it is reported once.
inline std::vector<Node*> in_a_header; // unless net: pointer-in-container
