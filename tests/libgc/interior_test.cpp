#include "support.hpp"

namespace tenure::test {
namespace {

void point_into_leaves(Watch& watch, void** first, std::size_t offset) {
    std::generate_n(first, many, [&] { return byte_at(watch.leaf(), offset); });
}

void start_without_interior_pointers() {
    GC_set_all_interior_pointers(0);
    GC_INIT();
}

TEST(InteriorPointers, HoldTheirObjectUpToItsEnd) {
    EXPECT_TRUE(GC_get_all_interior_pointers());
    for (const std::size_t offset : {std::size_t{1}, std::size_t{40}, Watch::leaf_bytes}) {
        Watch watch;
        Roots pointers;
        point_into_leaves(watch, pointers.begin(), offset);
        EXPECT_TRUE(watch.all_stay()) << offset;
    }
}

TEST(InteriorPointers, HoldALargeObjectFromItsLastPage) {
    constexpr std::size_t words = 10'240;
    Watch watch;
    Roots ends{50};
    for (void*& end : ends) {
        void** const object = new_words(words);
        object[0] = watch.leaf();
        object[words - 1] = watch.leaf();
        end = object + words;
    }
    EXPECT_TRUE(watch.all_stay());
}

TEST(NoInteriorPointers, RequestsDoNotGrow) {
    if (!in_own_process()) {
        return;
    }
    start_without_interior_pointers();
    EXPECT_FALSE(GC_get_all_interior_pointers());
    EXPECT_EQ(GC_size(GC_malloc(16)), 16U);
    EXPECT_EQ(GC_size(GC_malloc_atomic(32)), 32U);
    EXPECT_EQ(GC_size(GC_malloc_many(16)), 16U);
    void* const object = GC_malloc(100);
    EXPECT_EQ(GC_base(byte_at(object, 99)), object);
}

TEST(NoInteriorPointers, TheLastWordIsScanned) {
    if (!in_own_process()) {
        return;
    }
    start_without_interior_pointers();
    Watch watch;
    Roots objects;
    for (std::size_t index = 0; index < many; ++index) {
        const std::size_t words = std::size_t{2} << index % 11;
        void** const object = new_words(words);
        object[words - 1] = watch.leaf();
        objects[index] = object;
    }
    EXPECT_TRUE(watch.all_stay());
}

TEST(NoInteriorPointers, HeapAndStaticWordsCountOnlyAtDisplacements) {
    if (!in_own_process()) {
        return;
    }
    start_without_interior_pointers();
    GC_register_displacement(3);
    GC_register_displacement(16);
    static void* in_data[many];
    void** const in_heap = new_words(many);
    for (void** const words : {in_heap, &in_data[0]}) {
        for (const std::size_t offset : {0, 3, 16, 1, 8, 19, 32}) {
            Watch watch;
            point_into_leaves(watch, words, offset);
            const bool counts = offset == 0 || offset == 3 || offset == 16;
            EXPECT_TRUE(counts ? watch.all_stay() : watch.nearly_all_go()) << offset;
            GC_reachable_here(words);
            std::fill_n(words, many, nullptr);
        }
    }
}

TEST(NoInteriorPointers, StackWordsCountAnywhereInside) {
    if (!in_own_process()) {
        return;
    }
    start_without_interior_pointers();
    Watch watch;
    void* on_stack[many + 20];
    point_into_leaves(watch, on_stack, Watch::leaf_bytes - 1);
    std::generate_n(on_stack + many, 20,
                    [&] { return byte_at(watch.add(GC_malloc(50'000)), 49'999); });
    EXPECT_TRUE(watch.all_stay());
    GC_reachable_here(&on_stack[0]);
}

TEST(NoInteriorPointers, AnAlignedObjectIsHeldByItsAddress) {
    if (!in_own_process()) {
        return;
    }
    start_without_interior_pointers();
    Watch watch;
    Roots objects;
    for (std::size_t index = 0; index < many; ++index) {
        objects[index] = GC_memalign(std::size_t{32} << index % 6, 40);
        *static_cast<void**>(objects[index]) = watch.leaf();
    }
    EXPECT_TRUE(watch.all_stay());
}

} // namespace
} // namespace tenure::test
