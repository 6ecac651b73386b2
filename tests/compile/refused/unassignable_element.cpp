// says: through a tenure::Ref
#include <tenure/string.hpp>
#include <tenure/vector.hpp>

void work(tenure::Vector<tenure::String>& names) { names.reserve(1); }
