// The resident memory of a heap that is left to size itself.
#include "host/hosts.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(Sizing);

std::size_t growth_of_peak_in(const std::function<void()>& program) {
    const std::size_t before = resident_bytes();
    reset_peak();
    program();
    return peak_resident_bytes() - before;
}

/// Replaces each of `blocks` many times, so that the dead reach the old generation.
void replace_often(Blocks& blocks) {
    for (int round = 0; round < 8; ++round) {
        for (Root<void>& block : blocks) {
            block = make_array<char>(kb);
        }
    }
}

TEST_P(Sizing, AMegabyteAliveTakesLittleMemoryHoweverMuchIsAllocated) {
    const auto program = [] {
        const Heap heap{self_sizing("-XX:MaxRAMPercentage=10")};
        const Root list{make_list(mb / node_bytes)};
        make_garbage(400 * mb);
        EXPECT_TRUE(is_list(list, mb / node_bytes));
    };
    EXPECT_LT(growth_of_peak_in(program), 20 * mb);
}

TEST_P(Sizing, TheHeapShrinksWhileTheProgramRunsOnceItsDataHasDied) {
    const Heap heap{self_sizing("-Xmx1g -XX:IdleGCDelay=0")};
    const std::size_t before = resident_bytes();
    Blocks blocks = hold(80 * mb, 16 * kb);
    make_garbage(200 * mb);
    EXPECT_GT(resident_bytes(), before + 80 * mb);
    blocks.clear();
    EXPECT_TRUE(eventually([&] {
        make_garbage(100 * mb);
        return resident_bytes() < before + 30 * mb;
    }));
}

TEST_P(Sizing, AnInitialSizeIsUsedAndKept) {
    const Heap heap{self_sizing("-Xms96m -Xmx1g")};
    make_garbage(16 * mb);
    EXPECT_EQ(heap.stats().young_collections, 0U);
    make_garbage(400 * mb);
    EXPECT_LT(heap.stats().young_collections, 25U);
    EXPECT_GE(heap.stats().committed_bytes, 96 * mb);
}

TEST_P(Sizing, GCTimeRatioAndSoftMaxHeapSizeEachBoundTheHeap) {
    const auto peak_with = [](const std::string& others) {
        return growth_of_peak_in([&] {
            const Heap heap{self_sizing("-Xmx400m " + others)};
            Blocks blocks = hold(24 * mb);
            replace_often(blocks);
        });
    };
    const std::size_t roomy = peak_with("-XX:GCTimeRatio=9999");
    EXPECT_LT(peak_with("-XX:GCTimeRatio=1"), roomy / 4 * 3);
    // ZGC and C4 pass a soft limit without delay, by as much as the program outruns their cycles.
    if (GetParam().collector != Collector::zgc && GetParam().collector != Collector::c4) {
        EXPECT_LT(peak_with("-XX:GCTimeRatio=9999 -XX:SoftMaxHeapSize=48m"), roomy / 4 * 3);
    }
}

TEST_P(Sizing, TheSoftLimitAndTheGoalGiveWayToLiveData) {
    const Heap heap{self_sizing("-Xmx64m -XX:SoftMaxHeapSize=4m -XX:GCTimeRatio=0")};
    const Root large{make_array<char>(20 * mb)};
    const Root list{make_list(20 * mb / node_bytes)};
    EXPECT_TRUE(is_list(list, 20 * mb / node_bytes));
}

TEST_P(Sizing, OneCollectionAfterFragmentationLeavesLittleButTheLiveData) {
    Heap heap{self_sizing("-Xms16m -Xmx3g")};
    const std::size_t before = resident_bytes();
    constexpr std::size_t length = 40 * mb / (node_bytes + 200);
    constexpr std::size_t kept = 10;
    const Root shelves{make_array<Ref<Array<char>>>(kept * length)};
    for (Ref<Array<char>>& shelf : *shelves) {
        shelf = make_array<char>(208);
    }
    for (std::size_t index = 0; index < shelves->size(); ++index) {
        (*shelves)[index] = index % kept == 0 ? (*shelves)[index].get() : nullptr;
    }
    heap.collect(Stacks::ignore);
    EXPECT_LT(resident_bytes() - before, heap.stats().used_bytes / 10 * 13);
}

} // namespace
} // namespace tenure::test
