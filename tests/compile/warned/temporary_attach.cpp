// says: nodiscard
#include <tenure/attach.hpp>

void work(tenure::Heap& heap) { tenure::Attach{heap}; }
