// quotes: order by a key or identity_hash()
#include "../node.hpp"

bool before(Node* a, Node* b) { return a >= b->next; }
