// Flags as people have written them for a JVM.

#include "config/flag_text.hpp"
#include "config/jvm_options.hpp"
#include "config/legacy_log_flags.hpp"
#include "fake_machine.hpp"

#include <gmock/gmock.h>

namespace tenure::detail {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(JvmOptions, AreListedOnceInOneWarning) {
    const Config config =
        resolve("-server -XX:+UnlockExperimentalVMOptions -Xmx64m -Xss1m -server -Xlog:async",
                {"-XX:MaxPermSize=1g -cp a.jar -Xlog:gc,gc+ref=debug -XX:StartFlightRecording"});
    EXPECT_EQ(config.max_heap_bytes, 64 * mb);
    EXPECT_TRUE(config.logs.at(0).selects("gc", LogLevel::info));
    EXPECT_FALSE(config.logs.at(0).selects("gc", LogLevel::debug));
    EXPECT_THAT(config.warnings,
                ElementsAre(EndsWith(": '-server', '-XX:+UnlockExperimentalVMOptions', '-Xss1m', "
                                     "'-XX:MaxPermSize=1g', '-cp', '-XX:StartFlightRecording', "
                                     "'-Xlog:async', '-Xlog:gc+ref=debug'")));
}

TEST(JvmOptions, TheWarningHasNoPropertysValueAndNoControlByte) {
    EXPECT_THAT(resolve("-Dpassword=\"top secret\" -D\x1b[2J").warnings,
                ElementsAre(EndsWith(R"(: '-Dpassword', '-D\x1b[2J')")));
}

TEST(JvmOptions, AnOptionThatLacksItsValueSwallowsNoFlag) {
    EXPECT_EQ(resolve("--add-opens -Xmx64m").max_heap_bytes, 64 * mb);
}

TEST(JvmOptions, NoneIsAFlagOfTenures) {
    for (const std::string_view name : jvm_flag_names()) {
        EXPECT_EQ(find_flag(name), nullptr) << name;
    }
}

TEST(JvmOptions, UnknownOnesAreIgnoredOnRequestWhereverThatStands) {
    EXPECT_THAT(resolve("-XX:+Absent -Xabsent", {"-XX:+IgnoreUnrecognizedVMOptions"}).warnings,
                ElementsAre(EndsWith(": '-XX:+Absent', '-Xabsent'")));
    EXPECT_THAT(refusal("-XX:+IgnoreUnrecognizedVMOptions -Xmx1q"), HasSubstr("bad value"));
    EXPECT_THAT(refusal("-XX:+IgnoreUnrecognizedVMOptions -XX:+Absent",
                        {"-XX:-IgnoreUnrecognizedVMOptions"}),
                HasSubstr("unknown flag"));
}

TEST(Mistakes, AreAllShownAtOnce) {
    const std::string message =
        refusal("-XX:+UseSerailGC -Xmx1q -Xlog:gcc -XX:+UseZGC -XX:+UseG1GC -XX:StopSignal=9",
                {"-XX:+Absent -Xms2g -Xmx1g"});
    EXPECT_THAT(message, AllOf(HasSubstr("7 errors:\n"), HasSubstr("UseSerailGC"),
                               HasSubstr("-Xmx1q"), HasSubstr("tag 'gcc'"),
                               HasSubstr("different collector"), HasSubstr("StopSignal=9"),
                               HasSubstr("in TENURE_OPTIONS, unknown flag '-XX:+Absent'"),
                               HasSubstr("must not exceed")));
}

TEST(Mistakes, OnlyALikelyTypoGetsASuggestion) {
    EXPECT_THAT(refusal("-XX:G1PeriodicGCIntreval=1"), EndsWith("-XX:G1PeriodicGCInterval=<n>"));
    EXPECT_THAT(refusal("-XX:-UseCompresedOops"), EndsWith("the JVM's UseCompressedOops"));
    EXPECT_THAT(refusal("-Xlgo:gc"), EndsWith("-Xlog:<what>"));
    EXPECT_THAT(refusal("-Xlog:gc+humungous"), EndsWith("the JVM's humongous"));
    for (const std::string word : {"-XX:GCPeriodInterval=5", "-XX:+UseFastGC", "-jar", "-D", "app",
                                   "-Xlog:weather", "-Xlog:gc=loud"}) {
        EXPECT_THAT(refusal(word), AllOf(HasSubstr("unknown"), Not(HasSubstr("nearest"))));
    }
}

TEST(JvmValues, ZeroOrMinusOneAsksForTheDefault) {
    const std::string defaults =
        "-XX:ConcGCThreads=0 -XX:ParallelGCThreads=0 -XX:ActiveProcessorCount=-1 -Xms0 "
        "-XX:MinHeapSize=0 -XX:NewSize=0 -XX:SoftMaxHeapSize=0 -XX:G1MixedGCCountTarget=0 "
        "-XX:CMSInitiatingOccupancyFraction=-1";
    EXPECT_EQ(final_flags(resolve("-XX:ConcGCThreads=9 -Xms1g", {defaults})),
              final_flags(resolve("")));
    EXPECT_THAT(refusal("-XX:ConcGCThreads=-1"), HasSubstr("bad value"));
}

TEST(JvmValues, LogNamesTakeAnyCaseAndBareXlogIsAll) {
    EXPECT_TRUE(resolve("-Xlog:GC=Debug::UpTime").logs.at(0).selects("gc", LogLevel::debug));
    EXPECT_TRUE(resolve("-Xlog").logs.at(0).selects("safepoint", LogLevel::info));
    EXPECT_THAT(resolve("-Xlog:gc -Xlog:disable").logs, IsEmpty());
}

TEST(JvmValues, OtherNamesSetTheSameValues) {
    EXPECT_EQ(resolve("-XX:+AlwaysTenure").max_tenuring_threshold, 0U);
    EXPECT_EQ(resolve("-XX:+NeverTenure").max_tenuring_threshold, 16U);
    EXPECT_EQ(resolve("-XX:ZCollectionIntervalMajor=3").z_collection_interval, 3);
    EXPECT_TRUE(resolve("-XX:+ExplicitGCInvokesConcurrentAndUnloadsClasses")
                    .explicit_gc_invokes_concurrent);
    EXPECT_EQ(resolve("-verbosegc").logs.size(), 1U);
}

TEST(JvmValues, ACommandMayBeInEitherSortOfQuotes) {
    const Config config = resolve(
        R"(-XX:OnOutOfMemoryError="echo 'a b'" -XX:OnOutOfMemoryError='echo "c d"' -Xloggc:it's )"
        "-XX:HeapDumpPath=it's");
    EXPECT_EQ(config.on_out_of_memory, R"(echo 'a b'; echo "c d")");
    EXPECT_EQ(config.log_gc_file, "it's");
}

TEST(MemoryShares, MaxRAMReplacesTheMachinesMemory) {
    const Config config =
        resolve("-XX:MaxRAM=2g -XX:InitialRAMFraction=16", {.container = {.memory = gb}});
    EXPECT_EQ(config.max_heap_bytes, 512 * mb);
    EXPECT_EQ(config.initial_heap_bytes, 128 * mb);
}

TEST(MemoryShares, APercentageWinsOverAFractionOfTheSameSource) {
    EXPECT_EQ(resolve("-XX:MaxRAMPercentage=50 -XX:MaxRAMFraction=1").max_heap_bytes, 8 * gb);
    EXPECT_EQ(resolve("-XX:MaxRAMPercentage=50", {"-XX:MaxRAMFraction=1"}).max_heap_bytes, 16 * gb);
}

TEST(MemoryShares, MinRAMPercentageSizesOnlySmallMachines) {
    const auto limit = [](const std::string& flags, std::size_t megabytes) {
        return resolve(flags, {.memory = megabytes * mb}).max_heap_bytes / mb;
    };
    EXPECT_EQ(limit("", 200), 50U);
    EXPECT_EQ(limit("-XX:MinRAMPercentage=50 -XX:MaxRAMPercentage=75", 200), 100U);
    EXPECT_EQ(limit("-XX:MinRAMFraction=2", 300), 125U);
    EXPECT_EQ(limit("-XX:MinRAMPercentage=80", 8192), 2048U);
    EXPECT_EQ(limit("-XX:MinRAMPercentage=50 -Xmx32m", 200), 32U);
}

TEST(LeastSize, StaysAtOrBelowTheOthers) {
    const Config config = resolve("-Xms64m -XX:MinHeapSize=16m");
    EXPECT_EQ(config.min_heap_bytes, 16 * mb);
    EXPECT_EQ(config.initial_heap_bytes, 64 * mb);
    EXPECT_EQ(resolve("-XX:MinHeapSize=8g").initial_heap_bytes, 8 * gb);
    EXPECT_EQ(resolve("-XX:MinHeapSize=8g").max_heap_bytes, 8 * gb);
    EXPECT_EQ(resolve("-XX:MinHeapSize=8g", {"-Xmx64m"}).min_heap_bytes, 64 * mb);
    EXPECT_THAT(refusal("-XX:MinHeapSize=64m -Xms32m"), HasSubstr("must not exceed"));
    EXPECT_THAT(refusal("-XX:G1NewSizePercent=70 -XX:G1MaxNewSizePercent=30"),
                HasSubstr("must not exceed"));
}

TEST(RegionSize, IsCutToFitALimitFromElsewhere) {
    const Config config = resolve("-Xmx64m", {"-XX:G1HeapRegionSize=32m"});
    EXPECT_EQ(config.region_bytes, resolve("-Xmx64m").region_bytes);
    EXPECT_THAT(config.warnings, ElementsAre(HasSubstr("so they have 256k")));
    EXPECT_THAT(refusal("-Xmx64m -XX:G1HeapRegionSize=32m"), HasSubstr("fewer than 4 regions"));
}

TEST(LegacyLogFlags, VerboseGcBesideOneOfThemGivesOneLog) {
    for (const std::string flag : {"-XX:+PrintGCDetails", "-Xloggc:a", "-XX:+PrintGCDateStamps",
                                   "-XX:+PrintTenuringDistribution"}) {
        const Config config = resolve("-verbose:gc " + flag);
        EXPECT_TRUE(config.print_gc) << flag;
        EXPECT_THAT(config.logs, IsEmpty()) << flag;
        EXPECT_EQ(resolve("-XX:+UseZGC -verbose:gc " + flag).logs.size(), 1U) << flag;
    }
}

TEST(LegacyLogFlags, RotationNeedsAFileAndACount) {
    for (const std::string flag : {"-Xloggc:a", "-XX:NumberOfGCLogFiles=2"}) {
        const Config config = resolve("-XX:+UseGCLogFileRotation " + flag);
        EXPECT_EQ(legacy_log_output(config).file_bytes, 0U);
        EXPECT_THAT(config.warnings, ElementsAre(HasSubstr("not rotated")));
    }
}

} // namespace
} // namespace tenure::detail
