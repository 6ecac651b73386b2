// quotes: never_delete_a_managed_object_assign_nullptr_instead
#include "../node.hpp"

#include <tenure/root.hpp>

void drop(const tenure::Root<Node>& node) { delete node; }
