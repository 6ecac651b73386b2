#pragma once

#include "object/object.hpp"

#include <tenure/detail/object_start.hpp>

namespace tenure::detail {

/// Hidden from the sanitizers: it may read a member that another thread is writing, or free memory.
__attribute__((no_sanitize("address", "thread"))) inline std::uint64_t
peek_at_word(Address address) {
    return *reinterpret_cast<const volatile std::uint64_t*>(address);
}

/// Where `object` would end if `word`, which passes is_header(), were its header; 0 if it cannot
/// be, or if that is past `limit`. Nothing is trusted, since the word may be data.
inline Address claimed_end(std::uint64_t word, Object object, Address limit) {
    const Layout& layout = layouts[Header{word}.type()];
    const std::size_t room = limit - object.start();
    if (layout.info == nullptr || layout.bytes > room) {
        return 0;
    }
    const std::size_t length =
        layout.element_bytes == 0
            ? 0
            : peek_at_word(object.address() + layout.length_word * word_bytes);
    const std::size_t bytes = align_up(layout.bytes + length * layout.element_bytes, word_bytes);
    return length < room && bytes <= room ? object.start() + bytes : 0;
}

/// A pause sets the `kept` bit of pinned objects, so that is_header() rejects them, and a thread
/// that was dozing may have woken during one.
void wait_out_pause();

Object search_for_object_around(Address address);

/// The object that `pointer` points to or into, which the caller keeps pinned. None if it is in no
/// object of this thread's heap. `pointer` is not null.
///
/// For a pointer to the start this is a look at the header. Otherwise it takes time in proportion
/// to the offset. It never walks a region, which may hold other threads' TLABs: it reads only the
/// object itself. So data that looks like a header can fool it, unlike find_place().
inline Object object_around(const void* pointer) {
    return is_header(word_before(pointer)) ? Object{address_of(pointer)}
                                           : search_for_object_around(address_of(pointer));
}

/// Throws std::invalid_argument if `pointer`, which is in the heap, is not the start of an object.
/// `role` names it in the message.
void require_start(const void* pointer, const char* role);

} // namespace tenure::detail
