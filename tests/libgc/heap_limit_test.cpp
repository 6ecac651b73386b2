#include "support.hpp"

#include <cstdlib>
#include <cstring>
#include <new>

namespace tenure::test {
namespace {

constexpr std::size_t heap_limit = 32 * megabyte;
constexpr std::size_t piece_bytes = 64 * 1024;
constexpr std::size_t too_many_pieces = 2 * heap_limit / piece_bytes;

void start_with_limit() {
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_max_heap_size(heap_limit);
    GC_set_max_retries(1); // or Boehm may give up without collecting
}

std::size_t bytes_until_refused(Roots& pieces) {
    std::size_t bytes = 0;
    for (void*& piece : pieces) {
        piece = GC_malloc(piece_bytes);
        if (piece == nullptr) {
            break;
        }
        bytes += piece_bytes;
    }
    return bytes;
}

TEST(HeapLimit, AFullHeapGivesNullAndRecovers) {
    if (!in_own_process()) {
        return;
    }
    start_with_limit();
    Roots pieces{too_many_pieces};
    for (int round = 0; round < 2; ++round) {
        const std::size_t bytes = bytes_until_refused(pieces);
        EXPECT_GT(bytes, heap_limit / 3);
        EXPECT_LE(bytes, heap_limit);
        EXPECT_LE(GC_get_heap_size(), heap_limit);
        pieces.clear();
        collect();
    }
    EXPECT_FALSE(GC_expand_hp(2 * heap_limit));
}

TEST(HeapLimit, GarbageNeverFillsTheHeap) {
    if (!in_own_process()) {
        return;
    }
    start_with_limit();
    for (std::size_t made = 0; made < 4 * heap_limit; made += 1000) {
        ASSERT_NE(GC_malloc(1000), nullptr);
    }
}

TEST(HeapLimit, ComesFromTheEnvironment) {
    if (!in_own_process()) {
        return;
    }
    setenv("GC_MAXIMUM_HEAP_SIZE", "32M", 1);
    GC_INIT();
    Roots pieces{too_many_pieces};
    EXPECT_LE(bytes_until_refused(pieces), heap_limit);
}

TEST(HeapLimit, TheHookMayThrow) {
    if (!in_own_process()) {
        return;
    }
    start_with_limit();
    GC_set_oom_fn([](std::size_t) -> void* { throw std::bad_alloc{}; });
    Roots pieces{too_many_pieces};
    EXPECT_THROW(bytes_until_refused(pieces), std::bad_alloc);
    const auto fill_with_small_objects = [&] {
        for (std::size_t made = 0; made < 2 * heap_limit; made += 200) {
            void** const object = new_words(25);
            *object = std::exchange(pieces[0], object);
        }
    };
    EXPECT_THROW(fill_with_small_objects(), std::bad_alloc);
    pieces.clear();
    collect();
    EXPECT_NE(GC_malloc(piece_bytes), nullptr);
}

TEST(HeapLimit, TheHookMayCollectAndRetry) {
    if (!in_own_process()) {
        return;
    }
    start_with_limit();
    Roots pieces{too_many_pieces};
    static Roots* reserve = nullptr;
    static std::size_t asked = 0;
    reserve = &pieces;
    GC_set_oom_fn([](std::size_t bytes) {
        asked = bytes;
        reserve->clear();
        GC_gcollect();
        return GC_malloc(bytes);
    });
    EXPECT_EQ(bytes_until_refused(pieces), too_many_pieces * piece_bytes);
    EXPECT_GE(asked, piece_bytes);
}

TEST(HeapLimit, AbsurdSizesAreRefused) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    void* const object = std::memset(GC_malloc(100), 5, 100);
    const GC_word bitmap = 1;
    for (const volatile std::size_t size :
         {SIZE_MAX, SIZE_MAX - 15, SIZE_MAX - 4096, SIZE_MAX / 2}) {
        EXPECT_EQ(GC_malloc(size), nullptr);
        EXPECT_EQ(GC_malloc_atomic(size), nullptr);
        EXPECT_EQ(GC_malloc_uncollectable(size), nullptr);
        EXPECT_EQ(GC_memalign(64, size), nullptr);
        EXPECT_EQ(GC_realloc(object, size), nullptr);
        EXPECT_EQ(GC_calloc_explicitly_typed(size, 16, GC_make_descriptor(&bitmap, 1)), nullptr);
    }
    make_garbage(megabyte);
    EXPECT_TRUE(is_filled(object, 100, 5));
}

TEST(HeapLimit, ExpandingAddsToTheHeapSize) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    EXPECT_TRUE(GC_expand_hp(64 * megabyte));
    EXPECT_GE(GC_get_heap_size(), 64 * megabyte);
}

TEST(HeapLimit, TheInitialSizeComesFromTheEnvironment) {
    if (!in_own_process()) {
        return;
    }
    setenv("GC_INITIAL_HEAP_SIZE", "64M", 1);
    GC_INIT();
    EXPECT_GE(GC_get_heap_size(), 64 * megabyte);
}

} // namespace
} // namespace tenure::test
