// says: nodiscard
#include <tenure/synchronized.hpp>

void work(int* object) { tenure::Synchronized{object}; }
