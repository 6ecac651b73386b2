// says: a Ref key has no order
#include "../node.hpp"

#include <tenure/map.hpp>

void work(tenure::Map<tenure::Ref<Node>, int>& depths, Node* node) { depths[node] = 1; }
