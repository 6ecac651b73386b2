#pragma once

#include "native/native_blocks.hpp"

namespace tenure::detail {

/// Recognises the pointers by which the nodes of a standard list, tree or hash table lead back to
/// the container itself.
///
/// Those are no roots. If they were, a managed object that owns such a container would never die,
/// since only its destructor frees the nodes. Each test asks for the whole shape that libstdc++ or
/// libc++ gives the container, since to mistake another pointer for one could free a live object.
class BackPointers {
public:
    BackPointers(const NativeBlocks& blocks, Span heap) : blocks_{blocks}, heap_{heap} {}

    /// `at` is a word of scanned memory, and `header` what it may point to: an address in an object
    /// that never moves.
    [[nodiscard]] bool is_one(Address at, Address header) const {
        if (!blocks_.addresses().contains(at) || word(at, 0) != header ||
            header % word_bytes != 0 || !heap_.contains(header - 2 * word_bytes) ||
            !heap_.contains(header + 5 * word_bytes)) {
            return false;
        }
        return ends_a_list(at, header) || is_parent_of_root(at, header) || is_a_bucket(at, header);
    }

private:
    __attribute__((no_sanitize("address", "thread"))) static Address word(Address base, int index) {
        return reinterpret_cast<const volatile Address*>(base)[index];
    }

    [[nodiscard]] bool is_node(Address address) const {
        return blocks_.is_in_use(address) && blocks_.allocation_at(address).start == address;
    }

    static bool is_count(Address value) { return value != 0 && value < Address{1} << 36; }

    /// The header has two links and the size, and closes a ring.
    [[nodiscard]] bool ends_a_list(Address at, Address header) const {
        const Address one_end = word(header, 0);
        const Address other_end = word(header, 1);
        const Address size = word(header, 2);
        return (at == one_end + word_bytes || at == other_end) && is_count(size) &&
               (size == 1) == (one_end == other_end) && is_node(one_end) && is_node(other_end) &&
               word(one_end, 1) == header && word(other_end, 0) == header;
    }

    [[nodiscard]] bool is_parent_of_root(Address at, Address header) const {
#ifdef _LIBCPP_VERSION
        // The first node, the root and the size. A node has two children, its parent and its
        // colour.
        const Address root = word(header, 0);
        const Address first = word(header, -1);
        return at == root + 2 * word_bytes && is_count(word(header, 1)) && is_node(root) &&
               is_node(first) && word(first, 0) == 0 && (word(root, 3) & 0xFF) == 1 &&
               (word(root, 0) == 0) == (first == root);
#else
        // Red, the root, the first and last nodes and the size. A node has its colour, its parent
        // and two children.
        const Address root = word(header, 1);
        const Address first = word(header, 2);
        const Address last = word(header, 3);
        return at == root + word_bytes && static_cast<std::uint32_t>(word(header, 0)) == 0 &&
               is_count(word(header, 4)) && is_node(root) && is_node(first) && is_node(last) &&
               static_cast<std::uint32_t>(word(root, 0)) == 1 && word(first, 2) == 0 &&
               word(last, 3) == 0;
#endif
    }

    /// The buckets and their number come before the link to the first node, and the size after it.
    [[nodiscard]] bool is_a_bucket(Address at, Address header) const {
        const Address buckets = word(header, -2);
        const Address count = word(header, -1);
        // The greatest load factor follows, as a float between 1/256 and 256.
        const std::uint32_t exponent = static_cast<std::uint32_t>(word(header, 2)) >> 23;
        return is_count(count) && at - buckets < count * word_bytes && is_count(word(header, 1)) &&
               exponent >= 119 && exponent <= 135 && is_node(buckets) && is_node(word(header, 0));
    }

    const NativeBlocks& blocks_;
    const Span heap_;
};

} // namespace tenure::detail
