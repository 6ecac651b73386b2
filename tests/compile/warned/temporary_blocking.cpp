// says: nodiscard
#include <tenure/attach.hpp>

void work() { tenure::Blocking{}; }
