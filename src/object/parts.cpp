#include "object/parts.hpp"

#include <algorithm>
#include <optional>

namespace tenure::detail {
namespace {

/// One bit for each four bytes of the hinted type, set where `outer` would have a reference if an
/// instance began at `base`. It covers the first 256 bytes.
std::uint64_t references_at(const TypeInfo& outer, std::size_t base, const PartHint& hint) {
    const std::size_t end = base + std::min(own_bytes(hint), 64 * sizeof(NarrowWord));
    const Offsets& offsets = outer.reference_offsets;
    std::uint64_t bits = 0;
    for (auto offset = std::ranges::lower_bound(offsets, base);
         offset != offsets.end() && Slot{*offset}.address() < end; ++offset) {
        bits |= std::uint64_t{1} << (Slot{*offset}.address() - base) / sizeof(NarrowWord);
    }
    return bits;
}

/// The highest offset at which the first `bytes` of `outer`, or of its element, could hold one.
std::optional<std::size_t> last_fit(const TypeInfo& outer, std::size_t bytes,
                                    const PartHint& hint) {
    if (bytes >= own_bytes(hint)) {
        for (std::size_t step = (bytes - own_bytes(hint)) / hint.alignment + 1; step-- > 0;) {
            // A closure does not list the references of what it has captured.
            if (outer.has_raw_words ||
                references_at(outer, step * hint.alignment, hint) == hint.references) {
                return step * hint.alignment;
            }
        }
    }
    return std::nullopt;
}

bool may_be_in_array(const TypeInfo& array, const PartHint& hint) {
    if (hint.references == 0 && array.reference_offsets.empty()) {
        // Programs lay plain structs over any buffer, and construct others in these two.
        if (hint.is_plain_data || array.name.ends_with("std::byte>") ||
            array.name.ends_with("unsigned char>")) {
            return true;
        }
    }
    return !array.numbers_only && last_fit(array, array.element_bytes, hint);
}

std::uint32_t reach_in(const Layout& layout, const PartHint& hint) {
    // Types that are defined at run time come and go without a change of `highest_header`.
    if (layout.info == nullptr || layout.info->defined != nullptr) {
        return Reach::unbounded;
    }
    if (layout.element_bytes != 0) {
        return may_be_in_array(*layout.info, hint) ? Reach::unbounded : 0;
    }
    const std::size_t offset = last_fit(*layout.info, layout.info->bytes, hint).value_or(0);
    // A pointer may also be just past a member. No type is larger than 2 GB, so this fits.
    return offset == 0 ? 0 : static_cast<std::uint32_t>(offset + hint.bytes);
}

/// Stands for a tenure::Array itself, which is never a part. Only a type of 256 bytes of nothing
/// but compressed references has these bits too, and learn() leaves that one unbounded.
constexpr std::uint64_t whole_array = ~std::uint64_t{0};

} // namespace

std::uint32_t Reach::of(PartHint& hint) {
    const std::uint64_t known = hint.verdict;
    const auto reach = static_cast<std::uint32_t>(known);
    if (known == 0 || reach == unbounded) {
        return unbounded;
    }
    if (known == verdict(highest_header, reach)) {
        return reach;
    }
    const std::lock_guard lock{layout_registration};
    return update(hint);
}

std::uint32_t Reach::update(PartHint& hint) {
    const std::uint64_t known = hint.verdict;
    auto reach = static_cast<std::uint32_t>(known);
    const std::size_t seen = std::max<std::size_t>(known >> 32 >> Header::type_shift, blank_type);
    if (hint.references != whole_array) {
        for (std::size_t type = seen + 1; type < type_count() && reach != unbounded; ++type) {
            reach = std::max(reach, reach_in(layouts[type], hint));
        }
    }
    hint.verdict = verdict(highest_header, reach);
    return reach;
}

void Reach::learn(PartHint& hint, Object object, std::size_t offset) {
    // A pointer to the end of an object shows nothing of its type.
    if (hint.bytes == 0 || hint.verdict != 0 ||
        object.address() + offset + own_bytes(hint) > object.extent().end) {
        return;
    }
    const TypeInfo& info = *object.layout().info;
    if (info.has_raw_words) {
        return; // its layout does not show the references of a capture
    }
    const std::lock_guard lock{layout_registration};
    if (hint.verdict != 0) {
        return;
    }
    const bool is_array = info.element_bytes != 0;
    if (is_array && offset == 0 && info.defined == nullptr && !hint.is_plain_data) {
        hint.references = whole_array;
    } else if (is_array || references_at(info, offset, hint) == whole_array) {
        hint.verdict = verdict(highest_header, unbounded);
        return;
    } else {
        hint.references = references_at(info, offset, hint);
    }
    update(hint);
}

} // namespace tenure::detail
