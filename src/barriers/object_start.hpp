#pragma once

#include "object/object.hpp"

#include <tenure/detail/object_start.hpp>

namespace tenure::detail {

Object search_for_object_around(Address address);

/// The object that `pointer` points to or into, which the caller keeps pinned. None if it is in no
/// object of this thread's heap. `pointer` is not null.
///
/// For a pointer to the start this is a look at the header. Otherwise it takes time in proportion
/// to the offset. It never walks a region, which may hold other threads' TLABs: it reads only the
/// object itself.
inline Object object_around(const void* pointer) {
    return is_header(word_before(pointer)) ? Object{address_of(pointer)}
                                           : search_for_object_around(address_of(pointer));
}

/// Throws std::invalid_argument if `pointer`, which is in the heap, is not the start of an object.
/// `role` names it in the message.
void require_start(const void* pointer, const char* role);

} // namespace tenure::detail
