// quotes: never_delete_a_managed_object_assign_nullptr_instead
#include "../node.hpp"

void drop(Node* node) { delete node->next; }
