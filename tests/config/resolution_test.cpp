#include "fake_machine.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <sstream>

namespace tenure::detail {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Collectors, TheStrongerSourceChoosesAndOneSourceChoosesOnce) {
    for (const CollectorHelp& weak : collector_help()) {
        EXPECT_EQ(resolve(weak.flag).collector, weak.collector);
        EXPECT_EQ(resolve(Options{.collector = weak.collector}).collector, weak.collector);
        for (const CollectorHelp& strong : collector_help()) {
            EXPECT_EQ(resolve(weak.flag, {strong.flag}).collector, strong.collector);
            EXPECT_EQ(resolve(Options{.collector = weak.collector, .flags = strong.flag}).collector,
                      strong.collector);
            if (weak.collector != strong.collector) {
                EXPECT_THAT(refusal(weak.flag + " " + strong.flag),
                            AllOf(HasSubstr(weak.flag), HasSubstr(strong.flag)));
            }
        }
    }
}

TEST(Collectors, EachAcceptsTheFlagsOfTheOthers) {
    for (const CollectorHelp& collector : collector_help()) {
        EXPECT_EQ(refusal(collector.flag + " -XX:-UseParallelOldGC -XX:InitialSurvivorRatio=4"),
                  "accepted");
    }
}

TEST(Collectors, OneCanBeSwitchedOff) {
    EXPECT_EQ(resolve("-XX:+UseSerialGC -XX:-UseSerialGC").collector, Config{}.collector);
    EXPECT_EQ(resolve("-XX:+UseSerialGC", {"-XX:-UseSerialGC"}).collector, Config{}.collector);
    for (CollectorHelp collector : collector_help()) {
        collector.flag.replace(collector.flag.find('+'), 1, "-");
        EXPECT_THAT(
            refusal(collector.flag),
            HasSubstr(collector.collector == Config{}.collector ? "select another" : "accepted"));
    }
}

TEST(Collectors, UseParallelOldGCSelectsParallel) {
    EXPECT_EQ(resolve("-XX:+UseSerialGC", {"-XX:+UseParallelOldGC"}).collector,
              Collector::parallel);
    EXPECT_EQ(refusal("-XX:+UseParallelGC -XX:+UseParallelOldGC"), "accepted");
    EXPECT_THAT(refusal("-XX:+UseSerialGC -XX:+UseParallelOldGC"), HasSubstr("different"));
    EXPECT_THAT(refusal("-XX:-UseParallelGC -XX:+UseParallelOldGC"), HasSubstr("contradicts"));
}

TEST(Conflicts, WithinOneSourceAreRefusedByName) {
    const std::vector<std::pair<std::string, std::string>> pairs = {
        {"-Xms2g", "-Xmx1g"},
        {"-XX:NewSize=8m", "-XX:MaxNewSize=4m"},
        {"-XX:TLABSize=8m", "-Xmx8m"},
        {"-XX:MinHeapFreeRatio=60", "-XX:MaxHeapFreeRatio=50"}};
    for (const auto& [lower, upper] : pairs) {
        const std::string both = std::string{lower}.append(" ").append(upper);
        EXPECT_THAT(refusal(both), AllOf(HasSubstr(lower), HasSubstr(upper)));
        EXPECT_THAT(refusal("", {both}), HasSubstr("TENURE_OPTIONS"));
        EXPECT_EQ(refusal(lower, {upper}), "accepted");
        EXPECT_EQ(refusal(upper, {lower}), "accepted");
    }
}

TEST(Conflicts, TheWeakerSourceGivesWay) {
    const Config lowered = resolve("-Xms1g -Xmx1g -Xmn512m", {"-Xmx96m"});
    EXPECT_EQ(lowered.max_heap_bytes, 96 * mb);
    EXPECT_EQ(lowered.min_heap_bytes, 96 * mb);
    EXPECT_EQ(lowered.new_size, 32 * mb);
    EXPECT_EQ(lowered.max_new_size, 32 * mb);

    EXPECT_EQ(resolve("-Xmx64m", {"-Xms1g"}).max_heap_bytes, gb);
    EXPECT_EQ(resolve("-XX:MaxNewSize=1g", {"-Xmx64m -XX:NewSize=40m"}).max_new_size, 40 * mb);
    EXPECT_EQ(resolve("-XX:MinHeapFreeRatio=40", {"-XX:MaxHeapFreeRatio=20"}).min_heap_free_ratio,
              20U);
}

TEST(Conflicts, NoPartOfTheHeapRaisesItsLimit) {
    for (const std::string part : {"-Xmn1g", "-XX:NewSize=1g", "-XX:MaxNewSize=1g",
                                   "-XX:TLABSize=1g", "-XX:SoftMaxHeapSize=1g"}) {
        SCOPED_TRACE(part);
        EXPECT_EQ(resolve("-Xmx64m", {part}).max_heap_bytes, 64 * mb);
        EXPECT_EQ(resolve(Options{.max_heap_bytes = 64 * mb, .flags = part}).max_heap_bytes,
                  64 * mb);
        EXPECT_EQ(resolve(part + " -XX:MaxRAMPercentage=3.125").max_heap_bytes, 512 * mb);
        EXPECT_EQ(resolve(part, {.container = {.memory = gb}}).max_heap_bytes, 256 * mb);
        EXPECT_EQ(resolve(part, {.spare_address_space = 640 * mb}).max_heap_bytes, 128 * mb);
        EXPECT_EQ(resolve(part + " -Xms512m", {.memory = gb}).max_heap_bytes, 512 * mb);
    }
}

TEST(Conflicts, APartThatDoesNotFitIsCutWithOneWarning) {
    const Config config = resolve("-Xmx64m", {"-Xmn1g"});
    EXPECT_EQ(config.new_size, 64 * mb - config.region_bytes);
    EXPECT_EQ(config.max_new_size, config.new_size);
    EXPECT_THAT(config.warnings,
                testing::ElementsAre(AllOf(HasSubstr("-Xmn1g"), HasSubstr("64m"))));
    EXPECT_EQ(resolve("-Xmx64m", {"-XX:SoftMaxHeapSize=1g"}).soft_max_heap_bytes, 64 * mb);

    EXPECT_EQ(resolve("-Xmx64m -Xmn1g").new_size, config.new_size);
    EXPECT_THAT(resolve("-Xmx64m -XX:MaxNewSize=64m").warnings,
                testing::ElementsAre(HasSubstr("is cut")));

    const Config fitting = resolve("-Xmx64m", {"-Xmn48m"});
    EXPECT_EQ(fitting.new_size, 48 * mb);
    EXPECT_THAT(fitting.warnings, testing::IsEmpty());
}

TEST(TypedOptions, AreAppliedBeforeTheFlags) {
    const Config config = resolve(Options{.collector = Collector::parallel,
                                          .initial_heap_bytes = 32 * mb,
                                          .max_heap_bytes = 64 * mb,
                                          .young_bytes = 8 * mb,
                                          .parallel_threads = 3,
                                          .pause_goal = std::chrono::seconds{1},
                                          .flags = "-Xmx128m"});
    EXPECT_EQ(config.initial_heap_bytes, 32 * mb);
    EXPECT_EQ(config.max_heap_bytes, 128 * mb);
    EXPECT_EQ(config.new_size, 8 * mb);
    EXPECT_EQ(config.parallel_gc_threads, 3U);
    EXPECT_EQ(config.max_gc_pause_millis, 1000U);
}

TEST(Defaults, OnlyTheGreatestHeapSizeFollowsMemory) {
    const Config config = resolve("", {.memory = 16 * gb});
    EXPECT_EQ(config.max_heap_bytes, 4 * gb);
    EXPECT_EQ(config.initial_heap_bytes, 6 * mb);
    EXPECT_EQ(config.region_bytes, mb);
    EXPECT_EQ(config.min_heap_bytes, 0U);
    EXPECT_EQ(config.new_size, std::nullopt);

    EXPECT_EQ(resolve("-Xms8g").max_heap_bytes, 8 * gb);
    EXPECT_EQ(resolve("-Xmx4m").initial_heap_bytes, 4 * mb);
    EXPECT_EQ(resolve("", {.memory = 2 * mb}).max_heap_bytes, mb);
    EXPECT_EQ(resolve("", {.memory = 16384 * gb}).max_heap_bytes, 1024 * gb);
}

TEST(Defaults, ThreadsFollowProcessors) {
    const std::vector<std::pair<unsigned, unsigned>> cases = {
        {1, 1}, {8, 8}, {16, 13}, {64, 43}, {1024, 256}};
    for (const auto& [processors, threads] : cases) {
        EXPECT_EQ(resolve("", {.processors = processors}).parallel_gc_threads, threads);
    }
    EXPECT_EQ(resolve("-XX:+UseSerialGC").parallel_gc_threads, 1U);
}

TEST(Defaults, RegionsFollowTheHeap) {
    const std::vector<std::pair<std::string, std::size_t>> cases = {
        {"-Xmx1m", 64 * kb},
        {"-Xmx64m", 256 * kb},
        {"-Xmx192m", 512 * kb},
        {"-Xmx1g", mb},
        {"-Xmx6g", 2 * mb},
        {"-Xmx1t", 32 * mb},
        {"-Xmx8m -XX:GCStressInterval=1", 64 * kb},
        {"-Xmx6g -XX:GCStressInterval=1", 256 * kb},
        {"-Xmx24g -XX:GCStressInterval=1", mb}};
    for (const auto& [flags, region] : cases) {
        EXPECT_EQ(resolve(flags).region_bytes, region) << flags;
    }
}

std::string random_size_flags() {
    const auto flag = rc::gen::element<std::string>(
        "-Xms", "-Xmx", "-Xmn",
        "-XX:MinHeapSize=", "-XX:NewSize=", "-XX:MaxNewSize=", "-XX:GCStressInterval=");
    std::string flags;
    for (int left = *rc::gen::inRange(0, 4); left > 0; --left) {
        const std::size_t scale = std::size_t{1} << *rc::gen::resize(100, rc::gen::inRange(20, 40));
        flags += *flag;
        flags += std::to_string(scale + *rc::gen::inRange<std::size_t>(0, scale)) + " ";
    }
    return flags;
}

RC_GTEST_PROP(Properties, AcceptedSizesAreOrderedWholeRegions, ()) {
    const std::string flags = random_size_flags();
    const FakeMachine machine{random_size_flags()};
    if (refusal(flags) != "accepted" || refusal("", machine) != "accepted") {
        RC_DISCARD("one source is faulty by itself");
    }
    const Config config = resolve(flags, machine);
    const std::size_t least_young = config.new_size.value_or(config.region_bytes);
    const std::size_t most_young = config.max_new_size.value_or(least_young);
    RC_ASSERT(std::has_single_bit(config.region_bytes));
    for (const std::size_t bytes :
         {config.max_heap_bytes, config.initial_heap_bytes, least_young, most_young}) {
        RC_ASSERT(bytes > 0U && bytes % config.region_bytes == 0U && bytes <= 1024 * gb);
    }
    RC_ASSERT(config.min_heap_bytes <= config.initial_heap_bytes);
    RC_ASSERT(config.initial_heap_bytes <= config.max_heap_bytes);
    RC_ASSERT(least_young <= most_young && most_young < config.max_heap_bytes);
}

RC_GTEST_PROP(Properties, AnyTextGivesAShortPrintableAnswer, (const std::string& tail)) {
    const std::string head = *rc::gen::element<std::string>("", "-XX:", "-XX:+", "-Xmx", "-X");
    std::istringstream answer{refusal(head + tail)};
    for (std::string line; std::getline(answer, line);) {
        RC_ASSERT(line.size() < 500U);
        RC_ASSERT(std::ranges::all_of(line, [](char byte) { return byte >= ' ' && byte <= '~'; }));
    }
}

} // namespace
} // namespace tenure::detail
