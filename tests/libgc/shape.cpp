#include "shape.hpp"

#include <array>
#include <numeric>

namespace tenure::test {
namespace {

constexpr Layout short_bitmap_layout{.words = 8, .first_slot = 1, .stride = 3, .slots = 3};
constexpr Layout long_bitmap_layout{.words = 100, .first_slot = 3, .stride = 24, .slots = 5};
constexpr Layout element_layout{.words = 3, .first_slot = 1, .stride = 3, .slots = 1};
/// Its one slot holds the table. Word 0 would not do, since it links free objects.
constexpr Layout external_layout{.words = 4, .first_slot = 1, .stride = 1, .slots = 1};

GC_descr make_descriptor(const Layout& layout) {
    std::array<GC_word, 2> bitmap{};
    for (std::size_t slot = 0; slot < layout.slots; ++slot) {
        GC_set_bit(bitmap, layout.first_slot + slot * layout.stride);
    }
    return GC_make_descriptor(bitmap.data(), layout.words);
}

GC_ms_entry* mark_table(GC_word* object, GC_ms_entry* top, GC_ms_entry* limit, GC_word) {
    auto* const table = reinterpret_cast<void**>(object[external_layout.first_slot]);
    for (std::size_t slot = 0; table != nullptr && slot < table_slots; ++slot) {
        top = GC_MARK_AND_PUSH(table[slot], top, limit, &table[slot]);
    }
    return top;
}

/// The top bit keeps it from looking like a pointer.
GC_word checksum(std::uint64_t id, std::size_t index) {
    return (id + index) * 0x9e3779b97f4a7c15 | GC_word{1} << 63;
}

/// Calls `visit` with each word that is no slot, and the value that belongs there.
template <class Visit>
void for_each_checksum(void* object, const Layout& layout, Visit visit) {
    for (std::size_t index = 0, slot = 0; index < layout.words; ++index) {
        if (slot < layout.slots && index == layout.first_slot + slot * layout.stride) {
            ++slot;
        } else {
            visit(static_cast<GC_word*>(object)[index], checksum(layout.id, index));
        }
    }
}

} // namespace

Shape random_shape(std::mt19937_64& random) {
    constexpr std::array<unsigned, 9> weights{80, 20, 1, 4, 12, 25, 10, 10, 10}; // by Shape
    unsigned rest = random() % std::accumulate(weights.begin(), weights.end(), 0U);
    std::size_t shape = 0;
    while (rest >= weights.at(shape)) {
        rest -= weights[shape++];
    }
    return static_cast<Shape>(shape);
}

Layout random_layout(Shape shape, std::mt19937_64& random) {
    const auto spread = [](std::size_t words, std::size_t slots) {
        const std::size_t stride = words / slots;
        // The last word is a slot, since that is the one that a marker is likeliest to leave out.
        return Layout{0, words, words - 1 - (slots - 1) * stride, stride, slots};
    };
    switch (shape) {
    case Shape::atomic:
        return {.words = 1 + random() % (random() % 50 == 0 ? 2000 : 60)};
    case Shape::large:
        return spread(600 + random() % 8000, 40);
    case Shape::short_bitmap:
        return short_bitmap_layout;
    case Shape::long_bitmap:
        return long_bitmap_layout;
    case Shape::typed_array: {
        const std::size_t count = 1 + random() % (random() % 50 == 0 ? 500 : 20);
        return {0, count * element_layout.words, element_layout.first_slot, element_layout.words,
                count};
    }
    case Shape::external:
        return external_layout;
    default:
        return spread(4 + random() % (random() % 10 == 0 ? 300 : 20), 1 + random() % 3);
    }
}

void* allocate_shape(Shape shape, const Layout& layout) {
    static const GC_descr short_bitmap = make_descriptor(short_bitmap_layout);
    static const GC_descr long_bitmap = make_descriptor(long_bitmap_layout);
    static const GC_descr element = make_descriptor(element_layout);
    static const unsigned external_kind =
        GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark_table), 0), 0, 1);

    const std::size_t bytes = layout.words * word_bytes;
    switch (shape) {
    case Shape::atomic:
        return GC_malloc_atomic(bytes);
    case Shape::uncollectable:
        return GC_malloc_uncollectable(bytes);
    case Shape::short_bitmap:
        return GC_malloc_explicitly_typed(bytes, short_bitmap);
    case Shape::long_bitmap:
        return GC_malloc_explicitly_typed(bytes, long_bitmap);
    case Shape::typed_array:
        return GC_calloc_explicitly_typed(layout.slots, bytes / layout.slots, element);
    case Shape::external:
        return GC_generic_malloc(bytes, static_cast<int>(external_kind));
    default:
        return layout.id % 4 == 0 ? GC_malloc_ignore_off_page(bytes) : GC_malloc(bytes);
    }
}

void write_checksums(void* object, const Layout& layout) {
    for_each_checksum(object, layout, [](GC_word& word, GC_word value) { word = value; });
}

bool has_checksums(void* object, const Layout& layout) {
    bool intact = true;
    for_each_checksum(object, layout,
                      [&](GC_word word, GC_word value) { intact &= word == value; });
    return intact;
}

} // namespace tenure::test
