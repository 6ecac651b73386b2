#include "fake_machine.hpp"

#include <gmock/gmock.h>

#include <csignal>

namespace tenure::detail {
namespace {

using testing::AllOf;
using testing::HasSubstr;

FakeMachine in_container() {
    return {.memory = 64 * gb, .processors = 16, .container = {.memory = gb, .processors = 2}};
}

TEST(Containers, TheirLimitsSetTheDefaults) {
    const Config config = resolve("", in_container());
    EXPECT_EQ(config.max_heap_bytes, 256 * mb);
    EXPECT_EQ(config.initial_heap_bytes, 6 * mb);
    EXPECT_EQ(config.active_processor_count, 2U);
    EXPECT_EQ(config.parallel_gc_threads, 2U);
    EXPECT_EQ(config.conc_gc_threads, 1U);
}

TEST(Containers, LimitsAboveTheMachinesChangeNothing) {
    const Config config = resolve(
        "", {.memory = 4 * gb, .processors = 3, .container = {.memory = tb, .processors = 64}});
    EXPECT_EQ(config.max_heap_bytes, gb);
    EXPECT_EQ(config.parallel_gc_threads, 3U);
}

TEST(Containers, CanBeIgnored) {
    const Config config = resolve("-XX:-UseContainerSupport", in_container());
    EXPECT_EQ(config.max_heap_bytes, 16 * gb);
    EXPECT_EQ(config.parallel_gc_threads, 13U);
}

TEST(Containers, GivenSizesAndCountsPrevail) {
    const Config config = resolve("-Xmx2g -Xms1g -XX:ParallelGCThreads=5", in_container());
    EXPECT_EQ(config.max_heap_bytes, 2 * gb);
    EXPECT_EQ(config.initial_heap_bytes, gb);
    EXPECT_EQ(config.parallel_gc_threads, 5U);
    EXPECT_EQ(resolve("-XX:ActiveProcessorCount=64", in_container()).parallel_gc_threads, 43U);
    EXPECT_EQ(resolve("-XX:ActiveProcessorCount=1", in_container()).parallel_gc_threads, 1U);
}

TEST(Percentages, AreOfTheUsableMemory) {
    const Config config =
        resolve("-XX:MaxRAMPercentage=75 -XX:InitialRAMPercentage=12.5", in_container());
    EXPECT_EQ(config.max_heap_bytes, 768 * mb);
    EXPECT_EQ(config.initial_heap_bytes, 128 * mb);
    EXPECT_EQ(resolve("-XX:MaxRAMPercentage=0").max_heap_bytes, mb);
    EXPECT_EQ(resolve("-XX:MaxRAMPercentage=100").max_heap_bytes, 16 * gb);
    EXPECT_EQ(resolve("-XX:MaxRAMPercentage=50", {"-XX:MaxRAMPercentage=6.25"}).max_heap_bytes, gb);
}

TEST(Percentages, GiveWayToBytes) {
    EXPECT_EQ(resolve("-Xmx64m", {"-XX:MaxRAMPercentage=50"}).max_heap_bytes, 64 * mb);
    EXPECT_EQ(resolve("-Xms8m", {"-XX:InitialRAMPercentage=20"}).initial_heap_bytes, 8 * mb);
    EXPECT_EQ(resolve("-Xms2g -XX:MaxRAMPercentage=1").max_heap_bytes, 2 * gb);
    EXPECT_EQ(resolve("-Xmx64m -XX:InitialRAMPercentage=50").initial_heap_bytes, 64 * mb);
}

TEST(Percentages, TheInitialOneNeverRaisesTheGreatestSize) {
    const Config config = resolve("-XX:InitialRAMPercentage=90");
    EXPECT_EQ(config.max_heap_bytes, 4 * gb);
    EXPECT_EQ(config.initial_heap_bytes, 4 * gb);
}

TEST(Percentages, BadOnesAreRefusedByName) {
    for (const std::string value : {"100.5", "-1", "nan", "inf", "50%", ""}) {
        EXPECT_THAT(refusal("-XX:MaxRAMPercentage=" + value), HasSubstr("MaxRAMPercentage"));
    }
}

TEST(AddressSpace, ItsLimitLowersOnlyTheDefaults) {
    const FakeMachine limited{.processors = 8, .spare_address_space = 640 * mb};
    const Config config = resolve("", limited);
    EXPECT_EQ(config.max_heap_bytes, 128 * mb);
    EXPECT_EQ(config.parallel_gc_threads, 2U);
    EXPECT_EQ(resolve("-XX:-UseContainerSupport", limited).max_heap_bytes, 128 * mb);
    EXPECT_EQ(resolve("-Xmx200m", limited).max_heap_bytes, 200 * mb);
    EXPECT_EQ(resolve("-XX:ParallelGCThreads=6", limited).parallel_gc_threads, 6U);
    EXPECT_EQ(resolve("", {.spare_address_space = tb}).max_heap_bytes, 4 * gb);
}

TEST(AddressSpace, WithNoneLeftTheDefaultsAreTheLeast) {
    const Config config = resolve("", {.spare_address_space = 0});
    EXPECT_EQ(config.max_heap_bytes, mb);
    EXPECT_EQ(config.parallel_gc_threads, 1U);
}

std::string stop_flag(int signal) { return "-XX:StopSignal=" + std::to_string(signal); }

TEST(StopSignal, ThoseThatCannotWorkAreRefusedWithTheReason) {
    const std::vector<std::pair<std::string, std::vector<int>>> cases = {
        {"no handler can catch", {SIGKILL, SIGSTOP}},
        {"job control", {SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU}},
        {"reports a fault", {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS}},
        {"the C library", {32, SIGRTMIN - 1}},
        {"64", {0, 65}}};
    for (const auto& [reason, signals] : cases) {
        for (const int signal : signals) {
            EXPECT_THAT(refusal(stop_flag(signal)),
                        AllOf(HasSubstr(stop_flag(signal)), HasSubstr(reason)));
        }
    }
    EXPECT_THAT(refusal("", {stop_flag(SIGKILL)}), HasSubstr("TENURE_OPTIONS"));
}

TEST(StopSignal, OthersAreTaken) {
    for (const int signal : {SIGURG, SIGUSR1, SIGUSR2, SIGPWR, SIGRTMIN, SIGRTMAX}) {
        EXPECT_EQ(static_cast<int>(resolve(stop_flag(signal)).stop_signal), signal);
    }
    EXPECT_EQ(static_cast<int>(resolve("").stop_signal), SIGURG);
}

} // namespace
} // namespace tenure::detail
