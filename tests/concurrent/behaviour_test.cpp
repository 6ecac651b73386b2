#include "concurrent/generations.hpp"
#include "support/scenario.hpp"

#include <filesystem>
#include <fstream>
#include <unistd.h>

// When cycles run, what they report, and the flags that steer them.

namespace tenure::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;

TENURE_CONCURRENT_SUITE(Cycles);
TENURE_CONCURRENT_SUITE(CycleFlags);

/// The events of one kind, each as "name (cause)" or "name".
class Titles {
public:
    Titles(Heap& heap, Event::Kind kind) : heap_{heap} {
        heap.set_listener([this, kind](const Event& event) {
            const std::lock_guard lock{mutex_};
            if (event.kind == kind) {
                const std::string cause{event.cause};
                titles_.push_back(std::string{event.name} +
                                  (cause.empty() ? "" : " (" + cause + ")"));
            }
        });
    }
    ~Titles() { heap_.set_listener({}); }

    std::vector<std::string> get() {
        const Blocking blocking;
        const std::lock_guard lock{mutex_};
        return titles_;
    }

private:
    Heap& heap_;
    std::mutex mutex_;
    std::vector<std::string> titles_;
};

/// The threads of this process whose line in /proc, "id (name) state ...", contains `text`.
std::size_t count_threads(const std::string& text) {
    std::size_t count = 0;
    for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
        std::string line;
        std::getline(std::ifstream{task.path() / "stat"}, line);
        count += line.find(text) != std::string::npos ? 1 : 0;
    }
    return count;
}

TEST(C4, NeverPausesAndReportsItsLongestCheckpoint) {
    const Stats stats = run({.flags = "-XX:+UseC4GC -Xmx16m", .threads = 3, .operations = 10'000});
    EXPECT_GT(stats.old_collections, 0U);
    EXPECT_EQ(stats.pause_count, 0U);
    EXPECT_EQ(stats.total_pause, 0ns);
    EXPECT_GT(stats.max_checkpoint, 0ns);
}

TEST(ZGC, PausesThreeTimesInACycle) {
    Heap heap{"-XX:+UseZGC -Xmx16m"};
    Titles pauses{heap, Event::Kind::pause};
    heap.collect_young();
    EXPECT_THAT(pauses.get(),
                ElementsAre("Pause Mark Start", "Pause Mark End", "Pause Relocate Start"));
    EXPECT_EQ(heap.stats().pause_count, 3U);
    heap.collect();
    EXPECT_THAT(pauses.get(), Contains("Pause Mark Start (Major)"));
    EXPECT_EQ(heap.stats().max_checkpoint, 0ns);
}

TEST_P(Cycles, AreLoggedInTheShapeOfHotSpotsZGC) {
    testing::internal::CaptureStdout();
    {
        Heap heap{flags("-Xmx16m -Xlog:gc")};
        heap.collect_young();
        heap.collect();
    }
    const bool c4 = GetParam().collector == Collector::c4;
    const auto line = [](const std::string& text) {
        return R"(\[[0-9]+\.[0-9]{3}s\]\[info\]\[gc\] )" + text + "\n";
    };
    const auto cycle = [&](const std::string& id, const std::string& kind) {
        const std::string gc = "GC\\(" + id + "\\) ";
        const std::string title = gc + kind + R"( Collection \(System\.gc\(\)\))";
        const std::string size = R"([0-9]+M\([0-9]+%\))";
        const std::string time = R"([0-9]+\.[0-9]{3})";
        return line(title) + line(title + " " + size + "->" + size + " " + time + "s") +
               (c4 ? line(gc + "Longest Checkpoint " + time + "ms, Longest Stall 0.000ms") : "");
    };
    EXPECT_THAT(testing::internal::GetCapturedStdout(),
                testing::MatchesRegex(line(c4 ? "Using C4" : "Using The Z Garbage Collector") +
                                      cycle("0", "Minor") + cycle("1", "Major")));
}

TEST_P(Cycles, AStallIsLoggedAndCounted) {
    testing::internal::CaptureStdout();
    Stats stats;
    {
        Heap heap{flags("-Xmx16m -Xlog:gc")};
        HeldCycle cycle{heap, Starter::collect_young};
        cycle.run_to(Phase::young_marking_started);
        make_garbage(10 * mb);
        const detail::Suspension suspension{false};
        std::jthread hungry = attached_thread(heap, [] {
            pthread_setname_np(pthread_self(), "hungry");
            make_array<char>(8 * mb);
        });
        EXPECT_TRUE(eventually([] { return count_threads("(hungry) S") == 1; }));
        cycle.finish();
        hungry.join();
        stats = heap.stats();
    }
    EXPECT_THAT(testing::internal::GetCapturedStdout(),
                testing::ContainsRegex(R"(\[gc\] Allocation Stall \(hungry\) [0-9]+\.[0-9]{3}ms)"));
    EXPECT_EQ(stats.stall_count, 1U);
    EXPECT_GT(stats.max_stall, 0ns);
    EXPECT_EQ(stats.total_stall, stats.max_stall);
}

TEST_P(Cycles, OutOfMemoryComesOnlyAfterAMajorCycle) {
    Heap heap{flags("-Xmx16m")};
    const Root kept{make_array<char>(10 * mb)};
    Titles ended{heap, Event::Kind::cycle};
    EXPECT_THROW(make_array<char>(10 * mb), OutOfMemory);
    EXPECT_THAT(ended.get(), Contains("Major Collection (Allocation Stall)"));
    EXPECT_TRUE(is_list(make_list(1000), 1000));
}

TEST_P(Cycles, SmallRequestsDoNotStarveAHumongousOne) {
    Heap heap{flags("-Xmx16m")};
    std::atomic<bool> done{false};
    const std::jthread churner = attached_thread(heap, [&] {
        while (!done) {
            make_garbage(64 * kb);
        }
    });
    const Blocks live = hold(4 * mb, mb);
    EXPECT_NO_THROW(make_array<char>(8 * mb));
    done = true;
}

TEST_P(Cycles, TheDirectorReclaimsNonMovingAndHumongousObjects) {
    std::atomic<int> deaths{0};
    Heap heap{flags("-Xms12m -Xmx64m")};
    Titles ended{heap, Event::Kind::cycle};
    const auto old_bytes = [&] { return internals(heap).memory.regions.usage().old; };

    // The director cannot start while this cycle is held, so it finds them all dead.
    HeldCycle cycle{heap, Starter::collect_young};
    cycle.run_to(Phase::young_marking_started);
    for (int round = 0; round < 32; ++round) {
        make_array<char>(256 * kb);
        make<Mortal>(deaths);
        for (int block = 0; block < 256; ++block) {
            make_pinned<std::array<char, kb>>();
        }
    }
    ASSERT_GE(old_bytes(), 16 * mb);
    cycle.finish();

    {
        // Asks for the cycle, from a thread that leaves no word of its stack behind.
        const detail::Suspension suspension{false};
        attached_thread(heap, [] { make_garbage(256 * kb); });
    }
    ASSERT_TRUE(eventually([&] { return ended.get().size() >= 2; }));
    heap.run_finalizers();

    EXPECT_THAT(ended.get(), Contains("Major Collection (Allocation Rate)"));
    EXPECT_LT(old_bytes(), 4 * mb);
    EXPECT_GT(deaths, 16);
}

TEST_P(Cycles, TheReserveForRelocationIsGivenUpBeforeOutOfMemoryAndTheHeapRecovers) {
    Heap heap{flags("-Xmx3m")};
    const detail::Regions& regions = internals(heap).memory.regions;
    for (int round = 0; round < 2; ++round) {
        Blocks blocks;
        EXPECT_THROW(
            for (;;) { blocks.emplace_back(make_array<char>(kb)); }, OutOfMemory);
        EXPECT_LT(regions.free_bytes(), regions.region_bytes());
        for (std::size_t index = 0; index < blocks.size(); index += 2) {
            blocks[index] = nullptr;
        }
        make_garbage(8 * mb);
    }
    heap.verify();
}

TEST_P(CycleFlags, ConcGCThreads) {
    for (const std::size_t threads : {1, 3}) {
        const Heap heap{flags("-Xmx16m -XX:ConcGCThreads=" + std::to_string(threads))};
        EXPECT_TRUE(eventually([&] {
            return count_threads("(tenure-young)") == threads &&
                   count_threads("(tenure-old)") == threads;
        }));
    }
}

TEST_P(CycleFlags, SoftMaxHeapSize) {
    Heap unlimited{flags("-Xms24m -Xmx64m")};
    make_garbage(7 * mb);

    Heap limited{flags("-Xms24m -Xmx64m -XX:SoftMaxHeapSize=4m")};
    const Root past_the_limit{make_array<char>(7 * mb)};
    EXPECT_TRUE(eventually([&] { return limited.stats().young_collections > 0; }));
    EXPECT_EQ(limited.stats().stall_count, 0U);
    EXPECT_EQ(unlimited.stats().young_collections, 0U);
}

TEST_P(CycleFlags, ZCollectionInterval) {
    const Heap untimed{flags()};
    const detail::Instant start = detail::Clock::now();
    Heap timed{flags("-Xmx16m -XX:ZCollectionInterval=0.02")};
    Titles ended{timed, Event::Kind::cycle};
    ASSERT_TRUE(eventually([&] { return ended.get().size() >= 2; }));
    EXPECT_GE(detail::Clock::now() - start, 40ms);
    EXPECT_THAT(ended.get(), testing::Each("Major Collection (Timer)"));
    EXPECT_EQ(untimed.stats().young_collections, 0U);
}

TEST_P(CycleFlags, ZFragmentationLimit) {
    constexpr std::size_t length = 4000;
    for (const int limit : {40, 60}) {
        const std::string flag = " -XX:ZFragmentationLimit=" + std::to_string(limit);
        for_each_generation(flags(small_regions) + flag, [&](Heap& heap,
                                                             const Generation& generation) {
            const Root<Node> list = make_sparse_list(heap, generation, length);
            const std::vector<Address> before = addresses_in(list);
            generation.is_old() ? heap.collect(Stacks::ignore) : heap.collect_young(Stacks::ignore);
            ASSERT_TRUE(is_list(list, length));
            EXPECT_EQ(count_moved(list, before) > length / 2, limit < 50) << flag;
        });
    }
}

TEST_P(CycleFlags, ZUncommit) {
    for (const bool uncommit : {true, false}) {
        Heap heap{flags(uncommit ? "-Xmx64m -XX:+ZUncommit" : "-Xmx64m -XX:-ZUncommit")};
        make_array<char>(16 * mb);
        heap.collect(Stacks::ignore);
        EXPECT_EQ(heap.stats().committed_bytes < 16 * mb, uncommit);
    }
}

TEST_P(CycleFlags, ZUncommitDelay) {
    const auto leave_unused = [](Heap& heap) {
        HeldCycle cycle{heap, Starter::collect_young};
        cycle.run_to(Phase::young_marking_started);
        make_garbage(8 * mb);
        cycle.finish();
        heap.collect_young(Stacks::ignore);
    };
    Heap patient{flags("-Xmx64m -XX:ZUncommitDelay=1000")};
    leave_unused(patient);
    Heap prompt{flags("-Xmx64m -XX:ZUncommitDelay=0")};
    leave_unused(prompt);
    EXPECT_TRUE(eventually([&] { return prompt.stats().committed_bytes < 4 * mb; }));
    EXPECT_GE(patient.stats().committed_bytes, 8 * mb);
}

} // namespace
} // namespace tenure::test
