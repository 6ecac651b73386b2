#include "object/fields.hpp"
#include "object/slot.hpp"

#include <algorithm>
#include <stdexcept>

namespace tenure::detail {
namespace {

/// A signature ends with "::NAME" or ".NAME", and closing brackets. A bare name is left as it is.
std::string_view member_name_in(std::string_view signature) {
    signature.remove_prefix(signature.find_last_of(":.") + 1);
    return signature.substr(0, signature.find_first_of(")]}"));
}

void append_field_path(std::string& name, const FieldPath* path) {
    if (path == nullptr) {
        return;
    }
    append_field_path(name, path->outer);
    if (path->member == nullptr) {
        name.append("[").append(std::to_string(path->index)).append("]");
    } else {
        name.append(name.empty() ? "" : ".").append(member_name_in(path->member));
    }
}

} // namespace

void require_aligned(std::size_t offset, bool narrow) {
    if (offset % (narrow ? sizeof(NarrowWord) : word_bytes) != 0) {
        throw std::invalid_argument{
            "tenure: a packed type has a reference that is not aligned, which "
            "no collector could trace. Do not pack types that have Fields"};
    }
}

void add_reference(TypeContent& content, std::size_t offset, bool narrow, const FieldPath* path) {
    require_aligned(offset, narrow);
    content.reference_offsets.push_back(offset + (narrow ? narrow_tag : 0));
    if (content.fields.size() < max_named_fields) {
        NamedField& field = content.fields.emplace_back();
        field.offset = offset;
        field.is_narrow = narrow;
        append_field_path(field.name, path);
    }
}

void add_number(TypeContent& content, std::size_t bytes, bool floating) {
    using enum FieldKind;
    for (const FieldKind kind : {int8, int16, int32, int64, float32, float64}) {
        if (bytes_of(kind) == bytes && (kind >= float32) == floating) {
            content.fields.emplace_back().kind = kind;
        }
    }
}

std::size_t bytes_of(FieldKind kind) {
    constexpr std::array<std::size_t, 7> sizes{word_bytes, 1, 2, 4, 8, 4, 8};
    return sizes[static_cast<std::size_t>(kind)];
}

void sort_fields(std::vector<NamedField>& fields) {
    std::ranges::sort(fields, {}, &NamedField::offset);
    const auto same_place = [](const NamedField& a, const NamedField& b) {
        return a.offset == b.offset;
    };
    fields.erase(std::unique(fields.begin(), fields.end(), same_place), fields.end());
}

std::string field_name_at(const TypeInfo& type, std::size_t offset) {
    std::string name;
    if (type.element_bytes != 0 && offset >= type.bytes) {
        offset -= type.bytes;
        name.append("[").append(std::to_string(offset / type.element_bytes)).append("]");
        offset %= type.element_bytes;
        if (type.defined != nullptr) {
            return name;
        }
    }
    const auto field = std::ranges::lower_bound(type.fields, offset, {}, &NamedField::offset);
    if (field == type.fields.end() || field->offset != offset) {
        return name.append("@").append(std::to_string(offset));
    }
    const bool joined = name.empty() || field->name.empty() || field->name.starts_with('[');
    return name.append(joined ? "" : ".").append(field->name);
}

} // namespace tenure::detail
