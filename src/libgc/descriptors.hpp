// Finding and decoding an object's descriptor, while the program may be writing the object.
#pragma once

#include "libgc/arena.hpp"
#include "libgc/kinds.hpp"

#include <optional>

namespace tenure::detail::libgc {

/// Relaxed: if the word changes after this read, write tracking has it read again.
inline Address word_at(Address address) {
    return load_relaxed(*pointer_to<const Address>(address));
}

constexpr unsigned procedure_index(Descriptor descriptor) {
    return (descriptor >> 2) % procedure_count;
}

constexpr bool is_client_procedure(Descriptor descriptor) {
    return tag_of(descriptor) == Tag::procedure && procedure_index(descriptor) != long_bitmap_index;
}

/// The word of an object that holds its descriptor, or leads to it. Empty if its kind has that.
inline std::optional<std::size_t> descriptor_offset(const Kind& kind, std::size_t bytes) {
    const Descriptor descriptor = kind.descriptor_for(bytes);
    if (tag_of(descriptor) != Tag::per_object) {
        return {};
    }
    return static_cast<std::int64_t>(descriptor) < 0 ? 0 : descriptor & ~Descriptor{3};
}

/// The object's own, wherever it is kept.
inline Descriptor descriptor_of(const Place& object) {
    const Descriptor descriptor = kinds[object.format->kind].descriptor_for(object.bytes);
    if (tag_of(descriptor) != Tag::per_object) {
        return descriptor;
    }
    const Descriptor offset = descriptor & ~Descriptor{3};
    if (static_cast<std::int64_t>(offset) >= 0) {
        return offset < object.bytes ? word_at(object.start + offset) : 0;
    }
    constexpr std::size_t indirect_bias = 16;
    const Address type = word_at(object.start);
    return type == 0 ? 0 : word_at(type - offset - indirect_bias);
}

} // namespace tenure::detail::libgc
