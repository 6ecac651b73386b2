#include "support.hpp"

#include <atomic>
#include <cstring>

namespace tenure::test {
namespace {

// These callbacks belong to the sweep, which may be lazy and so lag by a collection.
void collect_and_sweep() {
    collect();
    collect();
}

constexpr GC_word in_use = 0xd15c1a13;
std::atomic<std::size_t> disclaimed;
std::atomic<std::size_t> damaged_referents;
std::atomic<bool> refuse_to_let_go;

/// Word 1 tells an object from a free slot, on which Boehm calls the procedure too. Word 2 may
/// point to 32 bytes of sixes.
int disclaim(void* object) {
    auto* const words = static_cast<GC_word*>(object);
    if (words[1] != in_use) {
        return 0;
    }
    if (refuse_to_let_go) {
        return 1;
    }
    damaged_referents += words[2] != 0 && !is_filled(reinterpret_cast<void*>(words[2]), 32, 6);
    words[1] = 0;
    ++disclaimed;
    return 0;
}

int start_with_disclaimed_kind(bool mark_from_all) {
    GC_INIT();
    const auto kind = static_cast<int>(GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1));
    GC_register_disclaim_proc(kind, disclaim, mark_from_all);
    return kind;
}

GC_word* new_disclaimed(int kind) {
    auto* const object = static_cast<GC_word*>(GC_generic_malloc(3 * word_bytes, kind));
    object[0] = 1; // without a low bit here, Boehm takes it for free and does not mark from it
    object[1] = in_use;
    return object;
}

TEST(Disclaim, IsAskedAboutDeadObjectsOnly) {
    if (!in_own_process()) {
        return;
    }
    const int kind = start_with_disclaimed_kind(false);
    Roots objects;
    std::generate(objects.begin(), objects.end(), [=] { return new_disclaimed(kind); });
    collect_and_sweep();
    EXPECT_EQ(disclaimed, 0U);
    objects.clear();
    collect_and_sweep();
    EXPECT_GE(disclaimed, many - few);
    EXPECT_LE(disclaimed, many);
}

TEST(Disclaim, MayKeepAnObjectAndWhatItPointsTo) {
    if (!in_own_process()) {
        return;
    }
    const int kind = start_with_disclaimed_kind(true);
    refuse_to_let_go = true;
    for (std::size_t index = 0; index < many; ++index) {
        const GC_word referent = address_of(std::memset(GC_malloc_atomic(32), 6, 32));
        new_disclaimed(kind)[2] = referent;
    }
    collect_and_sweep();
    make_garbage(megabyte);
    refuse_to_let_go = false;
    collect_and_sweep();
    EXPECT_GE(disclaimed, many - few);
    EXPECT_EQ(damaged_referents, 0U);
}

TEST(Disclaim, IsNotAskedByFree) {
    if (!in_own_process()) {
        return;
    }
    const int kind = start_with_disclaimed_kind(false);
    GC_free(new_disclaimed(kind));
    EXPECT_EQ(disclaimed, 0U);
}

TEST(FinalizedMalloc, CallsTheClosureOnceWithReferentsIntact) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    GC_init_finalized_malloc();
    static const GC_finalizer_closure closure{[](void* object, void* count) {
                                                  damaged_referents += !is_filled(
                                                      *static_cast<void**>(object), 32, 6);
                                                  ++*static_cast<std::atomic<std::size_t>*>(count);
                                              },
                                              &disclaimed};
    Roots objects;
    for (std::size_t index = 0; index < many; ++index) {
        const std::size_t size = index % 10 == 0 ? 5000 : 24;
        objects[index] = GC_finalized_malloc(size, &closure);
        ASSERT_TRUE(is_filled(objects[index], size, 0));
        ASSERT_EQ(byte_at(GC_base(objects[index]), word_bytes), objects[index]);
        *static_cast<void**>(objects[index]) = std::memset(GC_malloc_atomic(32), 6, 32);
    }
    collect_and_sweep();
    EXPECT_EQ(disclaimed, 0U);
    objects.clear();
    collect();
    make_garbage(megabyte);
    collect_and_sweep();
    EXPECT_GE(disclaimed, many - few);
    EXPECT_LE(disclaimed, many);
    EXPECT_EQ(damaged_referents, 0U);
}

} // namespace
} // namespace tenure::test
