#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"

#include <filesystem>
#include <latch>
#include <unistd.h>

// The effect of each flag that means the same to every collector.

namespace tenure::test {
namespace {

using testing::HasSubstr;

TENURE_SUITE(Flags);

std::string output_of_a_collection(const std::string& flags) {
    testing::internal::CaptureStdout();
    Heap{flags}.collect();
    return testing::internal::GetCapturedStdout();
}

/// What another thread takes from the heap in order to make one node.
std::uint64_t buffer_bytes(const std::string& flags) {
    Heap heap{flags};
    std::latch made{1};
    std::latch measured{1};
    const std::jthread other = attached_thread(heap, [&] {
        make<Node>();
        made.count_down();
        measured.wait();
    });
    made.wait();
    const std::uint64_t bytes = heap.stats().allocated_bytes;
    measured.count_down();
    return bytes;
}

TEST_P(Flags, NothingIsPrintedUnlessAskedFor) { EXPECT_EQ(output_of_a_collection(flags()), ""); }

TEST_P(Flags, XlogGcNamesTheCollectorAndEachCollection) {
    const std::string log = output_of_a_collection(flags("-Xmx16m -Xlog:gc"));
    EXPECT_THAT(log, testing::ContainsRegex(R"(^\[[0-9]+\.[0-9]{3}s\]\[info\]\[gc\] Using )"));
    EXPECT_THAT(log, HasSubstr("[info][gc] GC(0) "));
}

TEST_P(Flags, PrintFlagsFinalShowsTheValuesInUse) {
    EXPECT_THAT(output_of_a_collection(flags("-Xmx16m -XX:+PrintFlagsFinal")),
                testing::ContainsRegex("MaxHeapSize +:?= 16777216"));
}

TEST_P(Flags, TLABSizeAndUseTLAB) {
    EXPECT_EQ(buffer_bytes(flags("-Xmx16m -XX:-UseTLAB")), node_bytes);
    EXPECT_NEAR(buffer_bytes(flags("-Xmx16m -XX:TLABSize=4k")), 4 * kb, kb);
    EXPECT_NEAR(buffer_bytes(flags("-Xmx16m -XX:TLABSize=24k")), 24 * kb, kb);
}

TEST_P(Flags, AlwaysPreTouch) {
    const auto growth = [](const std::string& touch) {
        const auto before = static_cast<double>(resident_bytes());
        const Heap heap{flags("-Xms32m -Xmx32m " + touch)};
        return (static_cast<double>(resident_bytes()) - before) / mb;
    };
    EXPECT_LT(growth("-XX:-AlwaysPreTouch"), 16);
    EXPECT_GT(growth("-XX:+AlwaysPreTouch"), 28);
}

TEST_P(Flags, UseTransparentHugePagesIsOnByDefault) {
    const auto advised = [](const std::string& pages) {
        const Heap heap{flags("-Xmx256m " + pages)};
        return mapping_flags(make<Node>()).find(" hg") != std::string::npos;
    };
    EXPECT_EQ(advised(""), getpagesize() == 4096 &&
                               std::filesystem::exists("/sys/kernel/mm/transparent_hugepage"));
    EXPECT_FALSE(advised("-XX:-UseTransparentHugePages"));
}

TEST_P(Flags, DisableExplicitGCLeavesOnlyCollectionsForLackOfRoom) {
    Heap heap{flags("-Xmx4m -XX:+DisableExplicitGC")};
    const auto collections = [&] {
        return heap.stats().young_collections + heap.stats().old_collections;
    };
    heap.collect();
    heap.collect_young();
    EXPECT_EQ(collections(), 0U);
    make_garbage(16 * mb);
    EXPECT_GT(collections(), 0U);
}

TEST_P(Flags, GCStressIntervalCollectsThatOften) {
    const Heap heap{flags("-Xmx16m -XX:GCStressInterval=100")};
    EXPECT_TRUE(is_list(make_list(2000), 2000));
    const Stats stats = heap.stats();
    EXPECT_THAT(stats.young_collections + stats.old_collections,
                testing::AllOf(testing::Ge(19U), testing::Le(60U)));
}

__attribute__((noinline, no_sanitize("address"))) long read_freed(const long* dead) {
    return *dead;
}

TEST_P(Flags, GCStressIntervalPoisonsWhatItFrees) {
    Heap heap{flags("-Xms16m -Xmx16m -XX:GCStressInterval=1000000")};
    const auto* const dead = &make_array<long>(100)->at(50);
    heap.collect_young(Stacks::ignore);
    EXPECT_NE(read_freed(opaque(dead)), 0);
}

} // namespace
} // namespace tenure::test
