#include "c_api/defined_type.hpp"

#include "config/flag_text.hpp"
#include "object/fields.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace tenure::detail {
namespace {

constexpr std::size_t max_fields = 65'535;
constexpr std::size_t max_ancestors = 1000;
constexpr std::size_t max_name_bytes = 4096;

/// By tenure_kind, from TENURE_REF on.
constexpr std::array field_kinds{FieldKind::reference, FieldKind::reference, FieldKind::int8,
                                 FieldKind::int16,     FieldKind::int32,     FieldKind::int64,
                                 FieldKind::float32,   FieldKind::float64};

std::size_t size_of_kind(tenure_kind kind) {
    return kind == TENURE_NONE ? 0 : bytes_of(field_kinds.at(kind - 1));
}

bool is_slot_kind(tenure_kind kind) { return kind == TENURE_REF || kind == TENURE_VALUE; }

/// A C caller may pass any number, which an enumeration of C++ cannot hold.
bool is_known(const tenure_kind& kind) {
    return std::bit_cast<unsigned>(kind) <= field_kinds.size();
}

bool is_sound_name(const char* name) {
    return name != nullptr && *name != 0 && strnlen(name, max_name_bytes + 1) <= max_name_bytes;
}

} // namespace

void DefinedType::check(const tenure_type_spec& spec) const {
    if (!is_sound_name(spec.name)) {
        throw std::invalid_argument{"tenure: a type needs a name of 1 to 4096 bytes"};
    }
    const auto refuse_type = [&](const std::string& reason) {
        throw std::invalid_argument{"tenure: the type " + quoted_text(spec.name) + " " + reason};
    };
    if (spec.field_count > max_fields - field_count_) {
        refuse_type("has more than 65,535 fields");
    }
    if (ancestors_ > max_ancestors) {
        refuse_type("has more than 1,000 ancestors");
    }
    if (spec.fields == nullptr && spec.field_count != 0) {
        refuse_type("has a field_count, but its fields are NULL");
    }
    if (!is_known(spec.elements)) {
        refuse_type("has elements of an unknown kind");
    }
    if (spec.parent != nullptr && spec.parent->element_bytes != 0) {
        refuse_type("cannot derive from " + quoted_text(spec.parent->name) +
                    ", which ends in an array");
    }
    std::vector<std::string_view> names;
    for (const tenure_field& field : std::span{spec.fields, spec.field_count}) {
        if (!is_sound_name(field.name)) {
            refuse_type("needs a name of 1 to 4096 bytes for field " +
                        std::to_string(names.size()));
        }
        if (!is_known(field.kind) || field.kind == TENURE_NONE) {
            refuse_type("has no known kind for the field " + quoted_text(field.name));
        }
        names.emplace_back(field.name);
    }
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
        refuse_type("has two fields called " + quoted_text(*twice));
    }
}

std::size_t DefinedType::place(std::size_t size) {
    const auto fits = [&](Span gap) { return align_up(gap.start, size) + size <= gap.end; };
    auto gap = std::ranges::find_if(gaps_, fits);
    if (gap == gaps_.end()) {
        const std::size_t start = std::exchange(end_, align_up(end_, size) + size);
        gap = gaps_.insert(gap, {start, end_});
    }
    const std::size_t offset = align_up(gap->start, size);
    const Span after{offset + size, std::exchange(gap->end, offset)};
    gaps_.insert(gap + 1, after);
    std::erase_if(gaps_, [](Span left) { return left.empty(); });
    return offset;
}

DefinedType::DefinedType(const tenure_type_spec& spec, std::size_t* offsets) : tenure_type{} {
    if (const auto* const parent = static_cast<const DefinedType*>(spec.parent)) {
        parent_ = std::static_pointer_cast<const DefinedType>(parent->self);
        info_ = parent->info_;
        ancestors_ = parent->ancestors_ + 1;
        field_count_ = parent->field_count_;
        end_ = parent->end_;
        gaps_ = parent->gaps_;
    }
    check(spec);
    field_count_ += spec.field_count;

    std::vector<std::size_t> order(spec.field_count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t field) {
        return size_of_kind(spec.fields[field].kind);
    });
    for (const std::size_t number : order) {
        const tenure_field& field = spec.fields[number];
        const std::size_t offset = place(size_of_kind(field.kind));
        if (is_slot_kind(field.kind)) {
            info_.reference_offsets.push_back(offset);
        }
        if (info_.fields.size() < max_named_fields) {
            info_.fields.push_back({field.name, offset, field_kinds.at(field.kind - 1)});
        }
        if (offsets != nullptr) {
            offsets[number] = offset;
        }
    }

    sort_fields(info_.fields);

    // The mark bitmap needs a word besides the header.
    info_.bytes = std::max(align_up(end_, word_bytes), word_bytes);
    if (spec.elements != TENURE_NONE) {
        length_offset = align_up(end_, word_bytes);
        elements_offset = length_offset + word_bytes;
        info_.bytes = elements_offset;
    }
    info_.has_slot_elements = is_slot_kind(spec.elements);
    info_.name = spec.name;
    info_.alignment = word_bytes;
    info_.element_bytes = size_of_kind(spec.elements);
    info_.defined = this;
    bytes = word_bytes + info_.bytes;
    element_bytes = info_.element_bytes;
    name = info_.name.c_str();
    metaspace_bytes = sizeof *this + described_bytes(info_) - sizeof info_;
}

Layout DefinedType::layout() const {
    Layout made = fixed_layout_of(info_);
    made.length_word = static_cast<std::uint16_t>(length_offset / word_bytes);
    if (info_.has_slot_elements) {
        made.shape = info_.reference_offsets.empty() ? Layout::Shape::reference_array
                                                     : Layout::Shape::fields_and_references;
    }
    return made;
}

bool DefinedType::derives_from(const tenure_type* type) const {
    const DefinedType* ancestor = this;
    while (ancestor != nullptr && ancestor != type) {
        ancestor = ancestor->parent_.get();
    }
    return ancestor != nullptr;
}

} // namespace tenure::detail
