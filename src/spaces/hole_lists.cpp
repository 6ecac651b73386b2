#include "spaces/hole_lists.hpp"

#include <algorithm>
#include <bit>

namespace tenure::detail {
namespace {

/// Another thread may have taken the hole and be writing an object there. What this reads is then
/// thrown away, since the list's head has changed. The heap is always mapped.
__attribute__((no_sanitize("address", "thread"), noinline)) Address peek_link(Address hole) {
    return *reinterpret_cast<const volatile Address*>(hole + word_bytes);
}

} // namespace

HoleLists::HoleLists(Span heap)
    : origin_{heap.start - word_bytes}, number_mask_{std::bit_ceil(heap.size() / word_bytes + 1) -
                                                     1} {}

// One class for each size below 256 bytes, two for each doubling from there to 16 MB.
unsigned HoleLists::class_of(std::size_t bytes) {
    if (bytes < 256) {
        return static_cast<unsigned>(bytes / word_bytes);
    }
    const unsigned log = static_cast<unsigned>(std::bit_width(bytes)) - 1;
    return std::min(63U, 32 + 2 * (log - 8) + static_cast<unsigned>(bytes >> (log - 1) & 1));
}

void HoleLists::add(Span hole) { push(class_of(hole.size()), hole.start); }

void HoleLists::push(unsigned size_class, Address hole) {
    std::uint64_t head = heads_[size_class];
    do {
        set_next_hole(hole, first_in(head));
    } while (!heads_[size_class].compare_exchange_weak(head, with_first(head, hole)));
}

Address HoleLists::pop(unsigned size_class) {
    for (std::uint64_t head = heads_[size_class];;) {
        const Address hole = first_in(head);
        if (hole == 0 ||
            heads_[size_class].compare_exchange_weak(head, after_removal(head, peek_link(hole)))) {
            return hole;
        }
    }
}

Address HoleLists::detach(unsigned size_class) {
    std::uint64_t head = heads_[size_class];
    while (first_in(head) != 0 &&
           !heads_[size_class].compare_exchange_weak(head, after_removal(head, 0))) {
    }
    return first_in(head);
}

Span HoleLists::remove_from(unsigned size_class, std::size_t bytes, unsigned max_probes) {
    Span found;
    Address too_small = 0; // a list of those passed over, latest first
    for (unsigned probe = 0; probe < max_probes && found.empty(); ++probe) {
        const Address hole = pop(size_class);
        if (hole == 0) {
            break;
        }
        if (extent_of(hole).size() >= bytes) {
            found = extent_of(hole);
        } else {
            set_next_hole(hole, std::exchange(too_small, hole));
        }
    }
    while (too_small != 0) {
        push(size_class, std::exchange(too_small, next_hole(too_small)));
    }
    return found;
}

Span HoleLists::remove(std::size_t least, std::size_t wanted) {
    // The smallest class whose first hole has all that is wanted...
    for (unsigned size_class = class_of(wanted); size_class < class_count; ++size_class) {
        if (!is_empty(size_class)) {
            if (const Span hole = remove_from(size_class, wanted, 1); !hole.empty()) {
                return hole;
            }
        }
    }
    // ...or else the largest, which leaves small holes the time to merge with dead neighbours.
    constexpr unsigned max_probes = 32;
    for (unsigned size_class = class_of(wanted) + 1; size_class-- > class_of(least);) {
        if (!is_empty(size_class)) {
            if (const Span hole = remove_from(size_class, least, max_probes); !hole.empty()) {
                return hole;
            }
        }
    }
    return {};
}

// Every hole in a class above that of the next smaller size is large enough.
bool HoleLists::surely_has(std::size_t bytes) const {
    for (unsigned size_class = class_of(bytes - word_bytes) + 1; size_class < class_count;
         ++size_class) {
        if (!is_empty(size_class)) {
            return true;
        }
    }
    return false;
}

void HoleLists::clear() {
    for (unsigned size_class = 0; size_class < class_count; ++size_class) {
        static_cast<void>(detach(size_class));
    }
}

} // namespace tenure::detail
