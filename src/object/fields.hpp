#pragma once

#include "object/layout.hpp"

namespace tenure::detail {

/// A type with a huge fixed array would otherwise spend far more on names than on its objects.
inline constexpr std::size_t max_named_fields = 2048;

std::size_t bytes_of(FieldKind kind);
inline std::size_t bytes_of(const NamedField& field) {
    return field.is_narrow ? sizeof(NarrowWord) : bytes_of(field.kind);
}

/// For the offset of a slot, or the stride of an array that has some. Throws std::invalid_argument.
void require_aligned(std::size_t offset, bool narrow);

/// Orders them by offset, and keeps one for each.
void sort_fields(std::vector<NamedField>& fields);

/// What is `offset` bytes into an object: "left", "[7].target", or "@16" if it has no name.
std::string field_name_at(const TypeInfo& type, std::size_t offset);

} // namespace tenure::detail
