#include "support.hpp"

#include <array>

namespace tenure::test {
namespace {

int new_kind(GC_word descriptor, bool add_size = false) {
    return static_cast<int>(GC_new_kind(GC_new_free_list(), descriptor, add_size, 1));
}

constexpr GC_word bitmap_of_word(std::size_t index) {
    return GC_word{1} << (63 - index) | GC_DS_BITMAP;
}

/// Checks that the words `strong` of the objects from `make` hold what they point to, that the
/// words `weak` do not, and that the objects can die.
void expect_layout(const std::function<void*()>& make, std::initializer_list<std::size_t> strong,
                   std::initializer_list<std::size_t> weak) {
    Watch held;
    Watch hidden;
    Roots objects;
    for (void*& object : objects) {
        object = make();
        for (const std::size_t index : strong) {
            ASSERT_EQ(static_cast<void**>(object)[index], nullptr);
            static_cast<void**>(object)[index] = held.leaf();
        }
        for (const std::size_t index : weak) {
            static_cast<void**>(object)[index] = hidden.leaf();
        }
    }
    EXPECT_TRUE(held.all_stay());
    if (weak.size() > 0) {
        EXPECT_TRUE(hidden.nearly_all_go());
    }
    objects.clear();
    EXPECT_TRUE(held.nearly_all_go());
}

GC_descr descriptor_of(std::size_t words, std::initializer_list<std::size_t> pointers) {
    std::array<GC_word, 16> bitmap{};
    for (const std::size_t index : pointers) {
        GC_set_bit(bitmap, index);
    }
    return GC_make_descriptor(bitmap.data(), words);
}

TEST(Kinds, HaveTheNumbersThatClientsCompileIn) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    EXPECT_EQ(GC_get_kind_and_size(GC_malloc_atomic(8), nullptr), 0);
    EXPECT_EQ(GC_get_kind_and_size(GC_malloc(8), nullptr), 1);
    EXPECT_EQ(new_kind(GC_DS_LENGTH), 4);
    EXPECT_EQ(new_kind(GC_DS_LENGTH), 5);
    for (const int kind : {0, 1, 4, 5}) {
        for (const auto allocate :
             {GC_malloc_kind, GC_malloc_kind_global, GC_generic_malloc,
              GC_generic_malloc_ignore_off_page, GC_generic_or_special_malloc}) {
            for (const std::size_t bytes : {24, 10'000}) {
                void* const object = allocate(bytes, kind);
                std::size_t size = 0;
                EXPECT_EQ(GC_get_kind_and_size(object, &size), kind);
                EXPECT_EQ(size, GC_size(object));
            }
        }
    }
}

TEST(Kinds, AFixedLength) {
    static const int kind = new_kind(2 * word_bytes | GC_DS_LENGTH);
    expect_layout([] { return GC_generic_malloc(40, kind); }, {0, 1}, {2, 4});
}

TEST(Kinds, TheObjectsLength) {
    static const int kind = new_kind(GC_DS_LENGTH, true);
    expect_layout([] { return GC_generic_malloc(40, kind); }, {0, 4}, {});
    expect_layout([] { return GC_generic_malloc(4800, kind); }, {0, 599}, {});
}

TEST(Kinds, ABitmap) {
    static const int kind = new_kind(bitmap_of_word(1) | bitmap_of_word(61));
    expect_layout([] { return GC_generic_malloc(63 * word_bytes, kind); }, {1, 61}, {0, 2, 62});
}

TEST(Kinds, ADescriptorInTheObject) {
    static const int kind = new_kind(word_bytes | GC_DS_PER_OBJECT);
    const auto make = [] {
        auto* const object = static_cast<GC_word*>(GC_generic_malloc(40, kind));
        object[1] = bitmap_of_word(3);
        return object;
    };
    expect_layout(make, {3}, {2, 4});
}

GC_ms_entry* mark_word_named_by_environment(GC_word* object, GC_ms_entry* top, GC_ms_entry* limit,
                                            GC_word environment) {
    void** const field = reinterpret_cast<void**>(object) + environment;
    return GC_MARK_AND_PUSH(*field, top, limit, field);
}

TEST(Kinds, AProcedureGetsItsEnvironment) {
    static const unsigned procedure = GC_new_proc(mark_word_named_by_environment);
    static const int kind = new_kind(GC_MAKE_PROC(procedure, 2));
    EXPECT_GE(procedure, unsigned{GC_RESERVED_MARK_PROCS});
    expect_layout([] { return GC_generic_malloc(40, kind); }, {2}, {1, 3});
    expect_layout([] { return GC_generic_malloc(5000, kind); }, {2}, {600});
}

TEST(Kinds, WhatAProcedurePushesIsTraced) {
    static const int kind = new_kind(GC_MAKE_PROC(GC_new_proc(mark_word_named_by_environment), 1));
    Watch watch;
    Roots list{1};
    for (std::size_t index = 0; index < 10 * many; ++index) {
        void** const plain = new_words(2);
        plain[0] = watch.leaf();
        plain[1] = list[0];
        auto* const custom = static_cast<void**>(GC_generic_malloc(16, kind));
        custom[1] = plain;
        list[0] = custom;
    }
    EXPECT_TRUE(watch.all_stay());
}

// As Guile's does for a VM stack. The object itself is never written again.
TEST(Kinds, AProcedureMayWalkMemoryOutsideTheHeap) {
    static std::vector<void*> outside(many);
    const GC_mark_proc walk = [](GC_word*, GC_ms_entry* top, GC_ms_entry* limit, GC_word) {
        for (void*& word : outside) {
            top = GC_MARK_AND_PUSH(word, top, limit, nullptr);
        }
        return top;
    };
    static const int kind = new_kind(GC_MAKE_PROC(GC_new_proc(walk), 0));
    Roots owner{1};
    owner[0] = GC_generic_malloc(16, kind);
    collect();
    Watch watch;
    for (void*& word : outside) {
        word = watch.leaf();
        make_garbage(20'000);
    }
    EXPECT_TRUE(watch.all_stay());
    std::fill(outside.begin(), outside.end(), nullptr);
    EXPECT_TRUE(watch.nearly_all_go());
}

TEST(TypedAllocation, AShortBitmap) {
    const GC_descr layout = descriptor_of(4, {1, 3});
    expect_layout([=] { return GC_malloc_explicitly_typed(48, layout); }, {1, 3}, {0, 2, 4, 5});
}

TEST(TypedAllocation, LeadingPointers) {
    const GC_descr layout = descriptor_of(3, {0, 1});
    expect_layout([=] { return GC_malloc_explicitly_typed(24, layout); }, {0, 1}, {2});
}

TEST(TypedAllocation, BitmapsAroundAWordLong) {
    for (const std::size_t last : {61, 62, 63, 64}) {
        const GC_descr layout = descriptor_of(last + 1, {1, last});
        expect_layout([=] { return GC_malloc_explicitly_typed((last + 2) * word_bytes, layout); },
                      {1, last}, {0, last - 1, last + 1});
    }
}

TEST(TypedAllocation, ALongBitmap) {
    const GC_descr layout = descriptor_of(600, {0, 63, 128, 599});
    for (const auto allocate :
         {GC_malloc_explicitly_typed, GC_malloc_explicitly_typed_ignore_off_page}) {
        expect_layout([=] { return allocate(600 * word_bytes, layout); }, {0, 63, 128, 599},
                      {1, 64, 598});
    }
}

TEST(TypedAllocation, Arrays) {
    const GC_descr layout = descriptor_of(2, {1});
    for (const std::size_t count : {2, 7, 30, 301}) {
        const std::size_t last = 3 * (count - 1);
        expect_layout([=] { return GC_calloc_explicitly_typed(count, 3 * word_bytes, layout); },
                      {1, last + 1}, {0, 2, last, last + 2});
    }
}

TEST(TypedAllocation, ArraysOfLongElements) {
    const GC_descr layout = descriptor_of(100, {2, 99});
    expect_layout([=] { return GC_calloc_explicitly_typed(3, 100 * word_bytes, layout); },
                  {2, 99, 102, 299}, {0, 100, 298});
}

TEST(GcjAllocation, TheDescriptorComesFromTheVtable) {
    GC_init_gcj_malloc(GC_GCJ_RESERVED_MARK_PROC_INDEX,
                       reinterpret_cast<void*>(mark_word_named_by_environment));
    static GC_word by_bitmap[] = {0, bitmap_of_word(2)};
    static GC_word by_length[] = {0, 3 * word_bytes | GC_DS_LENGTH};
    static GC_word by_procedure[] = {0, GC_MAKE_PROC(GC_GCJ_RESERVED_MARK_PROC_INDEX, 3)};
    void* const object = GC_gcj_malloc(40, by_bitmap);
    EXPECT_EQ(*static_cast<void**>(object), by_bitmap);
    EXPECT_EQ(GC_get_kind_and_size(object, nullptr), GC_gcj_kind);
    expect_layout([] { return GC_gcj_malloc(40, by_bitmap); }, {2}, {1, 3});
    expect_layout([] { return GC_gcj_malloc(40, by_length); }, {1, 2}, {3});
    expect_layout([] { return GC_gcj_malloc_ignore_off_page(5000, by_procedure); }, {3}, {2});
}

} // namespace
} // namespace tenure::test
