// says: nodiscard
#include <tenure/pin.hpp>

void work(int* object) { tenure::Pin{object}; }
