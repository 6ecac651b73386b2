#include "support/collector_test.hpp"
#include "support/eden.hpp"
#include "support/held_cycle.hpp"
#include "timing/skipping_clock.hpp"

#include <optional>

// Policies that go by how long things take, on a clock that the test moves.

namespace tenure::test {
namespace {

using namespace std::chrono_literals;

TENURE_SUITE(SoftLifetime);
TENURE_SUITE_FOR(AdaptiveEden, only({Collector::parallel}));
TENURE_SUITE_FOR(Thrashing, only({Collector::serial, Collector::parallel}));
#ifndef TENURE_COMPRESSED_REFS
TENURE_SUITE_FOR(Pacing, only({Collector::zgc, Collector::c4}));
#endif

/// After a skip the program would seem to have been idle, and a handshake to have timed out.
constexpr const char* no_timers = " -XX:IdleGCDelay=0 -XX:SafepointTimeoutDelay=0";

enum class TimeGoes { to_pauses, to_the_program };

/// A heap whose pauses take either nearly all of the time, or next to none of it.
class TimedHeap {
public:
    TimedHeap(const std::string& flags, TimeGoes where) : heap{flags + no_timers} {
        if (where == TimeGoes::to_pauses) {
            slow_pauses_.emplace(heap);
        } else {
            SkippingClock::skip(1h);
            heap.set_listener([](const Event&) { SkippingClock::skip(1h); });
        }
    }

    SkippingClock clock;
    Heap heap;

private:
    std::optional<SlowPauses> slow_pauses_;
};

TEST_P(SoftLifetime, IsCountedFromTheLastUse) {
    const SkippingClock clock;
    // With 15 MB or so free, the lifetime is about four hours.
    Heap heap{flags("-Xmx16m -XX:SoftRefLRUPolicyMSPerMB=1000000") + no_timers};
    const Root unused = make<Soft<Node>>(make<Node>());
    const Root used = make<Soft<Node>>(make<Node>());
    SkippingClock::skip(3h);
    EXPECT_NE(used->get(), nullptr);
    SkippingClock::skip(3h);
    heap.collect(Stacks::ignore);
    EXPECT_EQ(unused->get(), nullptr);
    EXPECT_NE(used->get(), nullptr);
}

double third_eden_megabytes(const std::string& flags, TimeGoes where) {
    TimedHeap timed{flags, where};
    eden_megabytes(timed.heap);
    eden_megabytes(timed.heap);
    return eden_megabytes(timed.heap);
}

TEST_P(AdaptiveEden, GrowsOnlyWhenCollectionsAreCostly) {
    const std::string sizes = flags("-Xms12m -Xmx128m");
    const double first = first_eden_megabytes(sizes);
    EXPECT_GT(third_eden_megabytes(sizes, TimeGoes::to_pauses), 1.2 * first);
    EXPECT_LT(third_eden_megabytes(sizes, TimeGoes::to_the_program), 1.1 * first);
    EXPECT_NEAR(third_eden_megabytes(sizes + " -XX:-UseAdaptiveSizePolicy", TimeGoes::to_pauses),
                first, 0.3);
}

TEST_P(AdaptiveEden, ShrinksWhenMaxGCPauseMillisIsMissed) {
    const std::string sizes = flags("-Xms12m -Xmx128m -XX:MaxGCPauseMillis=1000");
    EXPECT_LT(third_eden_megabytes(sizes, TimeGoes::to_pauses), 0.9 * first_eden_megabytes(sizes));
}

/// Makes garbage for 25 full collections of a heap that is over 98% live.
bool hits_overhead_limit(const std::string& flags, TimeGoes where) {
    TimedHeap timed{flags + " -Xmx8m", where};
    Heap& heap = timed.heap;
    const Root ballast = make_array<char>(6 * mb + 512 * kb - 64);
    const Root list = make<Node>();
    const auto grow = [&] {
        for (;;) {
            list->next = make<Node>(0, list->next);
        }
    };
    EXPECT_THROW(grow(), OutOfMemory);
    for (const std::uint64_t end = heap.stats().old_collections + 25;
         heap.stats().old_collections < end;) {
        try {
            make_array<char>(16 * kb);
        } catch (const OutOfMemory& error) {
            if (std::string_view{error.what()}.find("overhead limit") != std::string_view::npos) {
                return true;
            }
            // Just enough is dropped for garbage to fit.
            for (int i = 0; i < 1000; ++i) {
                list->next = list->next->next;
            }
            heap.collect(Stacks::ignore);
        }
    }
    return false;
}

TEST_P(Thrashing, IsEndedByUseGCOverheadLimit) {
    EXPECT_TRUE(hits_overhead_limit(flags(""), TimeGoes::to_pauses));
    EXPECT_FALSE(hits_overhead_limit(flags(""), TimeGoes::to_the_program));
    EXPECT_FALSE(hits_overhead_limit(flags("-XX:-UseGCOverheadLimit"), TimeGoes::to_pauses));
}

#ifndef TENURE_COMPRESSED_REFS
TEST_P(Pacing, SlowsAllocationOnlyWhenTheHeapIsNearlyFull) {
    const SkippingClock clock;
    Heap heap{flags("-Xms16m -Xmx16m") + no_timers};
    const auto fill_until = [&](std::size_t free_bytes) {
        while (internals(heap).memory.regions.free_bytes() > free_bytes) {
            make_garbage(4 * kb);
        }
    };
    make_garbage(2 * mb);
    HeldCycle cycle{heap, Starter::collect_young};
    cycle.run_to(Phase::young_marking_started);
    // At the rate that the director has measured, what is free cannot outlast so slow a cycle.
    SkippingClock::skip(1h);

    fill_until(3 * mb);
    EXPECT_EQ(heap.stats().total_pacing, 0ns);
    fill_until(mb / 2);
    EXPECT_GT(heap.stats().total_pacing, 0ns);
    EXPECT_EQ(heap.stats().stall_count, 0U);
}
#endif

} // namespace
} // namespace tenure::test
