#include "support.hpp"

#include <cerrno>
#include <cstring>
#include <set>

namespace tenure::test {
namespace {

constexpr std::size_t request_sizes[] = {0,    1,    8,    15,   16,   17,   100,    384,    1000,
                                         2047, 2048, 2049, 4095, 4096, 8192, 40'000, 300'000};

TEST(Allocation, ObjectsAreAlignedAndLargeEnough) {
    for (const auto allocate :
         {GC_malloc, GC_malloc_atomic, GC_malloc_uncollectable, GC_malloc_atomic_uncollectable,
          GC_malloc_ignore_off_page, GC_malloc_atomic_ignore_off_page}) {
        for (const std::size_t size : request_sizes) {
            void* const object = allocate(size);
            ASSERT_NE(object, nullptr) << size;
            EXPECT_EQ(address_of(object) % 16, 0U) << size;
            EXPECT_GE(GC_size(object), size);
            EXPECT_EQ(GC_base(object), object) << size;
            GC_free(object);
        }
    }
}

TEST(Allocation, ReusedMemoryIsZeroed) {
    for (const auto allocate : {GC_malloc, GC_malloc_uncollectable, GC_malloc_ignore_off_page}) {
        for (int round = 0; round < 3; ++round) {
            for (const std::size_t size : request_sizes) {
                for (int turn = 0; turn < 20; ++turn) {
                    void* const object = allocate(size);
                    ASSERT_TRUE(is_filled(object, size, 0)) << size;
                    std::memset(object, 0xff, size);
                    // Memory comes back both ways, and from pointer-free objects too.
                    if (turn % 2 == 0 || allocate == GC_malloc_uncollectable) {
                        GC_free(object);
                    }
                    std::memset(GC_malloc_atomic(size), 0xff, size);
                }
            }
            collect();
        }
    }
}

TEST(Allocation, ObjectsOfEverySizeStayApart) {
    constexpr std::size_t count = 3000;
    Roots objects{count};
    for (std::size_t size = 0; size < count; ++size) {
        objects[size] = std::memset(GC_malloc(size), static_cast<int>(size % 251), size);
    }
    collect();
    make_garbage(megabyte);
    for (std::size_t size = 0; size < count; ++size) {
        ASSERT_TRUE(is_filled(objects[size], size, size % 251)) << size;
    }
}

TEST(Allocation, EmptyObjectsAreDistinct) {
    Roots objects;
    std::generate(objects.begin(), objects.end(), [] { return GC_malloc(0); });
    EXPECT_EQ(std::set(objects.begin(), objects.end()).size(), many);
}

TEST(Allocation, ARequestGrowsByOneByte) {
    EXPECT_EQ(GC_size(GC_malloc(15)), 16U);
    EXPECT_EQ(GC_size(GC_malloc(16)), 32U);
    EXPECT_EQ(GC_size(GC_malloc_atomic(16)), 32U);
    for (const std::size_t size : request_sizes) {
        void* const object = GC_malloc(size);
        EXPECT_EQ(GC_base(byte_at(object, size)), object) << size;
    }
}

TEST(Allocation, BaseAndIsHeapPtrKnowTheHeap) {
    for (const std::size_t size : request_sizes) {
        void* const object = GC_malloc_atomic(size);
        EXPECT_EQ(GC_base(byte_at(object, size / 2)), object) << size;
        EXPECT_TRUE(GC_is_heap_ptr(byte_at(object, size / 2))) << size;
        EXPECT_GE(address_of(object), address_of(GC_least_plausible_heap_addr));
        EXPECT_LE(address_of(object) + size, address_of(GC_greatest_plausible_heap_addr));
    }
    static int in_data = 0;
    int on_stack = 0;
    const auto from_malloc = std::make_unique<int>();
    for (void* const outside :
         std::initializer_list<void*>{nullptr, &in_data, &on_stack, from_malloc.get()}) {
        EXPECT_EQ(GC_base(outside), nullptr);
        EXPECT_FALSE(GC_is_heap_ptr(outside));
    }
}

TEST(Allocation, PointerFreeObjectsHoldNothing) {
    for (const auto allocate : {GC_malloc_atomic, GC_malloc_atomic_uncollectable}) {
        Watch watch;
        auto* const holder = static_cast<void**>(allocate(many * word_bytes));
        watch.fill_with_leaves(holder, many);
        EXPECT_TRUE(watch.nearly_all_go());
        GC_free(holder);
    }
}

TEST(Allocation, UncollectableObjectsAreRootsUntilFreed) {
    Watch watch;
    std::vector<void**> holders(many);
    for (void**& holder : holders) {
        holder = static_cast<void**>(GC_malloc_uncollectable(2 * word_bytes));
        holder[1] = watch.leaf(); // the last word, too, is scanned
    }
    EXPECT_TRUE(watch.all_stay());
    EXPECT_TRUE(watch.all_stay());
    std::for_each(holders.begin(), holders.end(), GC_free);
    EXPECT_TRUE(watch.nearly_all_go());
}

TEST(Allocation, PointerFreeUncollectableObjectsStay) {
    std::vector<void*> objects(many);
    for (void*& object : objects) {
        object = std::memset(GC_malloc_atomic_uncollectable(40), 7, 40);
    }
    collect();
    make_garbage(megabyte);
    for (void* const object : objects) {
        ASSERT_TRUE(is_filled(object, 40, 7));
        GC_free(object);
    }
}

TEST(Allocation, FreedMemoryIsReusedWithoutACollection) {
    GC_free(nullptr);
    GC_disable();
    const std::size_t before = GC_get_heap_size();
    for (const std::size_t size : {500, 50'000}) {
        for (std::size_t made = 0; made < 100 * megabyte; made += size) {
            GC_free(GC_malloc(size));
        }
    }
    EXPECT_LT(GC_get_heap_size(), before + 32 * megabyte);
    GC_enable();
}

TEST(Allocation, ReallocKeepsTheContentsAndZeroesTheRest) {
    for (const std::size_t from : request_sizes) {
        for (const std::size_t to : request_sizes) {
            void* const object = GC_realloc(std::memset(GC_malloc(from), 9, from), to);
            if (to == 0) {
                EXPECT_EQ(object, nullptr);
                continue;
            }
            const std::size_t kept = std::min(from, to);
            ASSERT_GE(GC_size(object), to);
            ASSERT_TRUE(is_filled(object, kept, 9)) << from << " to " << to;
            ASSERT_TRUE(is_filled(byte_at(object, kept), to - kept, 0)) << from << " to " << to;
        }
    }
}

TEST(Allocation, ReallocZeroesWhatShrinkingGaveUp) {
    for (const std::size_t size : {200, 20'000}) {
        const std::size_t less = size * 9 / 10;
        void* const shrunk = GC_realloc(std::memset(GC_malloc(size), 9, size), less);
        EXPECT_TRUE(is_filled(byte_at(GC_realloc(shrunk, size), less), size - less, 0)) << size;
    }
}

TEST(Allocation, ReallocKeepsTheKind) {
    for (const auto allocate :
         {GC_malloc, GC_malloc_atomic, GC_malloc_uncollectable, GC_malloc_atomic_uncollectable}) {
        void* object = allocate(24);
        const int kind = GC_get_kind_and_size(object, nullptr);
        for (const std::size_t size : {500, 50'000, 8}) {
            object = GC_realloc(object, size);
            EXPECT_EQ(GC_get_kind_and_size(object, nullptr), kind) << size;
        }
        GC_free(object);
    }
    EXPECT_EQ(GC_get_kind_and_size(GC_realloc(nullptr, 8), nullptr), GC_I_NORMAL);
}

TEST(Allocation, AGrowingArrayKeepsItsElements) {
    Watch watch;
    Roots array{1};
    for (std::size_t count = 1; count <= many; ++count) {
        array[0] = GC_realloc(array[0], count * word_bytes);
        static_cast<void**>(array[0])[count - 1] = watch.leaf();
    }
    EXPECT_TRUE(watch.all_stay());
}

TEST(Allocation, MemalignAlignsAndItsResultHoldsTheObject) {
    Watch watch;
    Roots objects;
    for (std::size_t index = 0; index < many; ++index) {
        const std::size_t alignment = std::size_t{8} << index % 10;
        const std::size_t size = 8 + index % 7 * 800;
        objects[index] = GC_memalign(alignment, size);
        ASSERT_EQ(address_of(objects[index]) % alignment, 0U) << alignment;
        ASSERT_TRUE(is_filled(objects[index], size, 0));
        *static_cast<void**>(objects[index]) = watch.leaf();
    }
    EXPECT_TRUE(watch.all_stay());
}

TEST(Allocation, PosixMemalignRefusesBadAlignments) {
    void* object = nullptr;
    for (const std::size_t alignment : {0, 4, 24}) {
        EXPECT_EQ(GC_posix_memalign(&object, alignment, 10), EINVAL) << alignment;
    }
    EXPECT_EQ(GC_posix_memalign(&object, 256, 10), 0);
    EXPECT_NE(object, nullptr);
    EXPECT_EQ(address_of(object) % 256, 0U);
}

TEST(Allocation, CopiesStrings) {
    EXPECT_STREQ(GC_strdup("tenure"), "tenure");
    EXPECT_STREQ(GC_strndup("tenure", 3), "ten");
    EXPECT_STREQ(GC_strndup("ten", 100), "ten");
    EXPECT_EQ(GC_strdup(nullptr), nullptr);
}

TEST(Allocation, DebugAllocatorsWorkTogether) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    Watch watch;
    auto* holder = static_cast<void**>(GC_debug_malloc(word_bytes, GC_EXTRAS));
    holder[0] = watch.leaf();
    holder = static_cast<void**>(GC_debug_realloc(holder, many * word_bytes, GC_EXTRAS));
    EXPECT_EQ(GC_USR_PTR_FROM_BASE(GC_base(holder)), holder);
    watch.fill_with_leaves(holder + 1, many - 1);
    EXPECT_TRUE(watch.all_stay());
    GC_debug_free(holder);
}

} // namespace
} // namespace tenure::test
