#include "support.hpp"

#include <cstring>
#include <set>

namespace tenure::test {
namespace {

TEST(FreeLists, MallocManyChainsZeroedObjects) {
    for (const std::size_t size : {8, 16, 24, 100, 1000, 5000}) {
        std::set<void*> seen;
        void* const chain = GC_malloc_many(size);
        ASSERT_NE(chain, nullptr);
        for (void* object = chain; object != nullptr; object = GC_NEXT(object)) {
            ASSERT_TRUE(seen.insert(object).second);
            ASSERT_EQ(GC_base(object), object);
            ASSERT_GT(GC_size(object), size);
            ASSERT_TRUE(is_filled(byte_at(object, word_bytes), size - word_bytes, 0));
        }
        GC_reachable_here(chain);
    }
}

TEST(FreeLists, GenericMallocManyAddsNoByte) {
    for (const int kind : {GC_I_PTRFREE, GC_I_NORMAL}) {
        void* chain = nullptr;
        GC_generic_malloc_many(32, kind, &chain);
        ASSERT_NE(chain, nullptr);
        std::size_t size = 0;
        EXPECT_EQ(GC_get_kind_and_size(chain, &size), kind);
        EXPECT_EQ(size, 32U);
    }
}

TEST(FreeLists, AChainIsConsumedAcrossCollections) {
    Watch watch;
    Roots objects;
    Roots chain{1};
    for (std::size_t index = 0; index < many; ++index) {
        if (chain[0] == nullptr) {
            chain[0] = GC_malloc_many(3 * word_bytes);
        }
        auto* const object = static_cast<void**>(chain[0]);
        chain[0] = std::exchange(object[0], nullptr);
        ASSERT_TRUE(is_filled(object, 3 * word_bytes, 0));
        object[2] = watch.leaf();
        objects[index] = object;
        if (index % 200 == 0) {
            collect();
            make_garbage(megabyte / 4);
        }
    }
    EXPECT_TRUE(watch.all_stay());
    objects.clear();
    EXPECT_TRUE(watch.nearly_all_go());
}

TEST(FreeLists, ADroppedChainIsCollected) {
    Watch watch;
    for (std::size_t index = 0; index < many; ++index) {
        watch.add(GC_malloc_many(200));
    }
    EXPECT_TRUE(watch.nearly_all_go());
}

// The inline allocators leave the extra byte to the caller, so they go with this setting.
TEST(FreeLists, InlineConsBuildsAList) {
    if (!in_own_process()) {
        return;
    }
    GC_set_all_interior_pointers(0);
    GC_INIT();
    static void* lists[GC_TINY_FREELISTS];
    Watch watch;
    void* list = nullptr;
    for (std::size_t index = 0; index < 20 * many; ++index) {
        void* pair = nullptr;
        GC_CONS(pair, watch.leaf(), list, lists);
        list = pair;
    }
    EXPECT_TRUE(watch.all_stay());
    GC_reachable_here(list);
}

TEST(FreeLists, InlineAllocationServesEverySize) {
    if (!in_own_process()) {
        return;
    }
    GC_set_all_interior_pointers(0);
    GC_INIT();
    static void* lists[GC_TINY_FREELISTS];
    Watch watch;
    Roots objects;
    for (std::size_t index = 0; index < many; ++index) {
        const std::size_t words = 1 + index % 60;
        GC_MALLOC_WORDS(objects[index], words, lists);
        ASSERT_TRUE(is_filled(objects[index], words * word_bytes, 0)) << words;
        static_cast<void**>(objects[index])[words - 1] = watch.leaf();
        if (index % 250 == 0) {
            collect();
        }
    }
    EXPECT_TRUE(watch.all_stay());
}

// As Guile does: nothing scans these objects, so a procedure follows their chain.
TEST(FreeLists, APointerFreeChainIsKeptByAMarkProcedure) {
    if (!in_own_process()) {
        return;
    }
    GC_set_all_interior_pointers(0);
    GC_INIT();
    const GC_mark_proc mark_chain = [](GC_word* holder, GC_ms_entry* top, GC_ms_entry* limit,
                                       GC_word) {
        for (void* object = reinterpret_cast<void*>(holder[1]); object != nullptr;
             object = GC_NEXT(object)) {
            top = GC_mark_and_push(object, top, limit, nullptr);
        }
        return top;
    };
    const unsigned kind =
        GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark_chain), 0), 0, 1);
    auto* const holder = static_cast<void**>(GC_generic_malloc(16, static_cast<int>(kind)));
    Roots objects;
    for (std::size_t index = 0; index < many; ++index) {
        if (holder[1] == nullptr) {
            GC_generic_malloc_many(32, GC_I_PTRFREE, &holder[1]);
        }
        objects[index] = holder[1];
        holder[1] = GC_NEXT(holder[1]);
        GC_reachable_here(holder);
        std::memset(objects[index], 3, 32);
        if (index % 100 == 0) {
            collect();
            make_garbage(megabyte / 4);
        }
    }
    for (void* const object : objects) {
        ASSERT_TRUE(is_filled(object, 32, 3));
    }
}

} // namespace
} // namespace tenure::test
