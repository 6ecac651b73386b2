#include "held_marking.hpp"

#include <unistd.h>

#include <csetjmp>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace tenure::test {
namespace {

std::size_t resident_bytes() {
    std::size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> pages;
    return pages * static_cast<std::size_t>(getpagesize());
}

/// Returns how many megabytes it got. Each has its own root.
std::size_t fill(Roots& roots, std::size_t megabytes) {
    for (std::size_t count = 0; count < megabytes; ++count) {
        for (std::size_t piece = 0; piece < 1024; ++piece) {
            void** const object = new_words(1000 / word_bytes);
            if (object == nullptr) {
                return count;
            }
            *object = std::exchange(roots[count], object);
        }
    }
    return megabytes;
}

TEST(DropInMemory, GoesBackToTheSystemWhileTheProgramRuns) {
    if (!in_own_process()) {
        return;
    }
    start_with("");
    Roots roots;
    fill(roots, 100);
    EXPECT_GT(resident_bytes(), 100 * megabyte);
    roots.clear();
    for (int round = 0; round < 400 && resident_bytes() > 40 * megabyte; ++round) {
        make_garbage(10 * megabyte);
    }
    EXPECT_LT(resident_bytes(), 40 * megabyte);
}

TEST(DropInMemory, IsBoundedByXmxAndMostOfThatCanBeUsed) {
    if (!in_own_process()) {
        return;
    }
    start_with("-Xmx32m");
    GC_set_warn_proc(GC_ignore_warn_proc);
    Roots roots;
    const std::size_t megabytes = fill(roots, 100);
    EXPECT_GE(megabytes, 30U);
    EXPECT_LE(GC_get_heap_size(), 32 * megabyte);
    // Pointer-free objects live apart, so their memory has to come from the others'.
    roots.clear();
    EXPECT_NE(GC_malloc_atomic(24 * megabyte), nullptr);
}

TEST(DropInMemory, StaysSmallWhenLargeObjectsDieYoung) {
    if (!in_own_process()) {
        return;
    }
    start_with("");
    Roots roots;
    fill(roots, 20);
    std::size_t largest = 0;
    for (int count = 0; count < 100; ++count) {
        GC_reachable_here(GC_malloc_atomic(10 * megabyte));
        largest = std::max(largest, GC_get_heap_size());
    }
    EXPECT_LT(largest, 120 * megabyte);
}

TEST(DropInMemory, ThatOneThreadFreesIsReusedByAnother) {
    if (!in_own_process()) {
        return;
    }
    start_with("");
    GC_disable();
    Roots roots;
    for (int round = 0; round < 100; ++round) {
        GcThread{[&] { std::ranges::generate(roots, [] { return GC_malloc(1000); }); }};
        std::ranges::for_each(roots, GC_free);
    }
    EXPECT_LT(GC_get_heap_size(), 4 * megabyte);
}

TEST(DropInMemory, ALargeObjectThatGrowsSlowlyIsSeldomCopied) {
    void* object = nullptr;
    std::size_t moves = 0;
    for (std::size_t bytes = 40'000; bytes < 400'000; bytes += 16) {
        void* const grown = GC_realloc(object, bytes);
        moves += std::exchange(object, grown) != grown ? 1 : 0;
    }
    EXPECT_LT(moves, 100U);
}

TEST(DropInFinalizers, GoOnAfterOneHasJumpedOut) {
    if (!in_own_process()) {
        return;
    }
    start_with("");
    static std::jmp_buf way_out;
    static std::size_t run = 0;
    const GC_finalization_proc finalize = [](void*, void*) {
        if (run++ == 0) {
            std::longjmp(way_out, 1);
        }
    };
    setjmp(way_out);
    for (int count = 0; count < 100'000; ++count) {
        GC_register_finalizer(GC_malloc(200), finalize, nullptr, nullptr, nullptr);
    }
    EXPECT_GT(run, 50'000U);
}

TEST(DropInThreads, NoneStartsForAProgramThatAsksForOneMarker) {
    if (!in_own_process()) {
        return;
    }
    GC_set_markers_count(1);
    start_with("");
    Roots roots;
    fill(roots, 30);
    collect();
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {}), 1);
}

} // namespace
} // namespace tenure::test
