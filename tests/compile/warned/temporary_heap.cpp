// says: nodiscard
#include <tenure/heap.hpp>

void work() { tenure::Heap{"-Xmx1g"}; }
