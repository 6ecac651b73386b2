// quotes: order by a key or identity_hash()
#include "../node.hpp"

#include <functional>

bool before(Node* a, Node* b) { return std::less<tenure::Ref<Node>>{}(a->next, b->next); }
