#include "object/layout.hpp"

#include "object/fields.hpp"
#include "object/header.hpp"
#include "object/slot.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <stdexcept>

namespace tenure::detail {

constinit std::array<Layout, max_types> layouts{};
constinit std::atomic<std::uint32_t> highest_header{0};

namespace {

std::atomic<std::uint32_t> next_type{blank_type + 1};
std::atomic<std::size_t> static_types{0};
std::atomic<std::size_t> static_bytes{0};
std::atomic<std::size_t> types_in_use{0};
std::uint32_t first_unused = 0; ///< heads a free list, linked through Layout::bytes

/// Both compilers end the signature with "T = NAME]".
std::string name_in(std::string_view signature) {
    const std::string_view marker = "T = ";
    signature.remove_prefix(signature.find(marker) + marker.size());
    signature.remove_suffix(1);
    return std::string{signature};
}

Layout layout_of(const TypeInfo& info) {
    Layout layout = fixed_layout_of(info);
    if (info.element_bytes != 0 && !info.reference_offsets.empty()) {
        const bool bare = info.element_bytes == Slot{info.reference_offsets[0]}.bytes() &&
                          info.bytes == word_bytes;
        layout.shape = bare ? Layout::Shape::reference_array : Layout::Shape::struct_array;
        layout.reference_mask = 0;
    }
    return layout;
}

/// The caller holds `layout_registration`.
std::uint32_t insert_layout(const Layout& layout) {
    if (first_unused == 0 && next_type == max_types) {
        throw std::length_error{"tenure: more than a million managed types"};
    }
    if (layouts[blank_type].bytes == 0) {
        // Set here, because an initialiser would put the whole table into the executable.
        layouts[blank_type].bytes = 2 * word_bytes;
    }
    if (next_type == Header::filler_type) {
        ++next_type;
    }
    const std::uint32_t index = first_unused != 0
                                    ? std::exchange(first_unused, layouts[first_unused].bytes)
                                    : next_type.load();
    layouts[index] = layout;
    raise_to(next_type, index + 1);
    raise_to(highest_header, ((index + 1) << Header::type_shift) - 1);
    ++types_in_use;
    return index;
}

void register_type(TypeHandle& handle) {
    auto info = std::make_unique<TypeInfo>(TypeInfo{handle.describe(), {}});
    info->name = name_in(info->signature);
    // A member that is listed twice must still be visited once.
    Offsets& offsets = info->reference_offsets;
    std::sort(offsets.begin(), offsets.end());
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    for (const std::size_t offset : offsets) {
        require_aligned(info->element_bytes, Slot{offset}.is_narrow());
    }
    sort_fields(info->fields);
    if (std::max(info->bytes, info->element_bytes) > std::numeric_limits<std::int32_t>::max()) {
        throw std::length_error{"tenure: " + info->name + " is larger than 2 GB; use an array"};
    }

    const std::lock_guard lock{layout_registration};
    if (handle.header != 0) {
        return;
    }
    const std::uint32_t index = insert_layout(layout_of(*info));
    ++static_types;
    static_bytes += described_bytes(*info.release());
    __atomic_store_n(&handle.header, Header::of_type(index).bits, __ATOMIC_SEQ_CST);
}

constinit ListedType* listed_types = nullptr; ///< guarded by `layout_registration`

} // namespace

ListedType::ListedType(TypeHandle& handle) noexcept : handle_{handle}, link_{&listed_types} {
    const std::lock_guard lock{layout_registration};
    next_ = std::exchange(listed_types, this);
    if (next_ != nullptr) {
        next_->link_ = &next_;
    }
}

ListedType::~ListedType() {
    const std::lock_guard lock{layout_registration};
    *link_ = next_;
    if (next_ != nullptr) {
        next_->link_ = link_;
    }
}

void ListedType::register_all() {
    std::vector<TypeHandle*> handles;
    {
        const std::lock_guard lock{layout_registration};
        for (const ListedType* type = listed_types; type != nullptr; type = type->next_) {
            handles.push_back(&type->handle_);
        }
    }
    for (TypeHandle* const handle : handles) {
        try {
            registered_header(*handle);
        } catch (const std::length_error&) {
            continue; // making an object of this type throws the same again
        }
    }
}

Layout fixed_layout_of(const TypeInfo& info) {
    Layout layout;
    layout.bytes = static_cast<std::uint32_t>(word_bytes + align_up(info.bytes, word_bytes));
    layout.element_bytes = static_cast<std::uint32_t>(info.element_bytes);
    layout.info = &info;
    for (const std::size_t offset : info.reference_offsets) {
        const Slot slot{offset};
        layout.has_narrow_slots = Slot{info.reference_offsets[0]}.is_narrow();
        if (offset / slot.bytes() >= 64 || slot.is_narrow() != layout.has_narrow_slots) {
            layout.shape = Layout::Shape::listed;
            layout.reference_mask = 0;
            break;
        }
        layout.reference_mask |= std::uint64_t{1} << offset / slot.bytes();
    }
    return layout;
}

std::uint32_t add_layout(const Layout& layout) {
    const std::lock_guard lock{layout_registration};
    return insert_layout(layout);
}

void remove_layout(std::uint32_t index) {
    const std::lock_guard lock{layout_registration};
    layouts[index] = {.bytes = std::exchange(first_unused, index)};
    --types_in_use;
}

bool has_room_for_layout() { return types_in_use < max_types - max_types / 32; }

std::size_t described_bytes(const TypeInfo& info) {
    return sizeof(Layout) + sizeof info + info.name.size() +
           info.reference_offsets.size() * sizeof(std::size_t) +
           info.fields.size() * sizeof(NamedField);
}

std::uint64_t registered_header(TypeHandle& handle) {
    if (__atomic_load_n(&handle.header, __ATOMIC_SEQ_CST) == 0) {
        register_type(handle);
    }
    return handle.header;
}

std::size_t type_count() { return next_type; }

std::size_t static_type_count() { return static_types; }

std::size_t metaspace_bytes() { return static_bytes; }

} // namespace tenure::detail
