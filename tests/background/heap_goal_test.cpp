#include "collectors/heap_goal.hpp"

#include <gtest/gtest.h>

// The size that every collector aims for, with times that the tests make up.

namespace tenure::detail {
namespace {

using namespace std::chrono_literals;

struct SizedHeap {
    explicit SizedHeap(const std::string& flags = "")
        : config{resolve_config({.flags = "-Xmx8g " + flags})} {}

    /// A second in which the program fills the heap once, and collects for `collecting`.
    void run(Duration collecting) { goal.add({1s, collecting, goal.bytes()}); }

    void find_live(std::size_t megabytes, Duration took = 200ms) {
        goal.after_old(
            {.live_bytes = megabytes * mib, .kept_bytes = megabytes * mib, .took = took});
    }

    [[nodiscard]] double megabytes() const { return static_cast<double>(goal.bytes()) / mib; }

    /// How many seconds of allocation that promotes nothing pass until the next review.
    int seconds_to_review() {
        int passed = 0;
        for (; !goal.wants_review() && passed < 1000; ++passed) {
            run(0s);
        }
        return passed;
    }

    const Config config;
    HeapGoal goal{config};
};

double busy_goal(std::size_t live_megabytes, const std::string& flags = "") {
    SizedHeap heap{flags};
    heap.run(500ms);
    heap.find_live(live_megabytes);
    return heap.megabytes();
}

TEST(HeapGoals, FollowTheLiveDataAndNotTheLimit) {
    EXPECT_LT(busy_goal(1), 10);
    EXPECT_NEAR(busy_goal(32), 32 + 1.31 * 64, 1);
    EXPECT_NEAR(busy_goal(1000), 2308, 1);
    EXPECT_EQ(busy_goal(1000, "-Xmx7g"), busy_goal(1000));
    EXPECT_EQ(busy_goal(1000, "-Xmx1500m"), 1500);
}

TEST(HeapGoals, GrowWithTheSquareRootOfGCTimeRatio) {
    EXPECT_NEAR(busy_goal(1000, "-XX:GCTimeRatio=4"), 1600, 1);
    EXPECT_NEAR(busy_goal(1000, "-XX:GCTimeRatio=100"), 4000, 1);
    EXPECT_NEAR(busy_goal(1000, "-XX:GCTimeRatio=0"), 1125, 1);
    EXPECT_EQ(busy_goal(1000, "-XX:GCTimeRatio=4000000000"), 8192);
}

TEST(HeapGoals, ObeyTheFlagsThatBoundThem) {
    EXPECT_EQ(busy_goal(1, "-Xms500m"), 500);
    EXPECT_EQ(busy_goal(1000, "-XX:SoftMaxHeapSize=1500m"), 1500);
    EXPECT_EQ(busy_goal(1, "-Xms500m -XX:SoftMaxHeapSize=100m"), 100);
    EXPECT_EQ(busy_goal(1000, "-XX:SoftMaxHeapSize=100m"), 1125) << "it must hold the live data";
    EXPECT_EQ(busy_goal(1000, "-XX:MinHeapFreeRatio=75"), 4000);
    EXPECT_EQ(busy_goal(1000, "-XX:MaxHeapFreeRatio=20"), 1250);
    EXPECT_GT(busy_goal(10, "-Xmn200m"), 210);
}

TEST(HeapGoals, GiveLessHeadroomWhileCollectionsAreCheapAndRestoreItUnderLoad) {
    SizedHeap heap;
    for (int collection = 0; collection < 4; ++collection) {
        heap.run(1ms);
        heap.find_live(1000, 1ms);
    }
    EXPECT_NEAR(heap.megabytes(), 1000 + 1308 / 4.0, 1);
    heap.run(300ms);
    heap.run(300ms);
    EXPECT_NEAR(heap.megabytes(), 2308, 1);
}

TEST(HeapGoals, FallWithTheLiveData) {
    SizedHeap heap;
    heap.find_live(1000);
    heap.find_live(1);
    EXPECT_LT(heap.megabytes(), 10);
}

TEST(HeapGoals, LeaveRoomForWhatWaitsForDestructorsWhileThereIsMuchOfIt) {
    SizedHeap heap;
    heap.find_live(1);
    heap.goal.note_survivors(8 * mib, mib);
    EXPECT_LT(heap.megabytes(), 10) << "they refer to little";
    heap.goal.note_survivors(2 * mib, 8 * mib);
    EXPECT_EQ(heap.megabytes(), 32);
    heap.goal.note_survivors(100 * mib, 8 * mib);
    EXPECT_EQ(heap.megabytes(), 64);
    EXPECT_EQ(heap.seconds_to_review(), 1000);
    for (int collection = 0; collection < 50; ++collection) {
        heap.goal.note_survivors(0, 0);
    }
    EXPECT_LT(heap.megabytes(), 10);
}

TEST(HeapGoals, AskForReviewsWithinGCTimeRatioAndLessOftenWhileThoseFreeNothing) {
    SizedHeap heap;
    for (const int expected : {19, 38, 76, 152, 152}) {
        heap.find_live(1000, 1s);
        EXPECT_EQ(heap.seconds_to_review(), expected);
    }
    heap.find_live(500, 1s);
    EXPECT_EQ(heap.seconds_to_review(), 19);
}

TEST(HeapGoals, AskForNoReviewThatCouldNotShrinkTheHeap) {
    for (const auto& [flags, live] : {std::pair{"-Xms8g", 1000U}, {"", 1U}}) {
        SizedHeap heap{flags};
        heap.find_live(live);
        EXPECT_EQ(heap.seconds_to_review(), 1000) << flags;
    }
}

} // namespace
} // namespace tenure::detail
