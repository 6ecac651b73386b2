// quotes: <=>
#include "../node.hpp"

#include <functional>

// std::less<> would compare the addresses as void* if the operator were merely absent.
bool before(Node* a, Node* b) { return std::less<>{}(a->next, b->next); }
