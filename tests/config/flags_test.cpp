#include "config/flag_text.hpp"
#include "fake_machine.hpp"

#include <gmock/gmock.h>

#include <set>

namespace tenure::detail {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

TEST(Syntax, EachValueReachesItsMember) {
    const Config config = resolve(
        "-XX:InitialHeapSize=64m -XX:MaxHeapSize=1g -XX:NewSize=8m -XX:MaxNewSize=16m "
        "-XX:NewRatio=3 -XX:SurvivorRatio=5 -XX:InitialSurvivorRatio=6 -XX:MaxTenuringThreshold=16 "
        "-XX:ParallelGCThreads=7 -XX:MaxGCPauseMillis=20 -XX:MinHeapFreeRatio=10 "
        "-XX:MaxHeapFreeRatio=30 -XX:TLABSize=32k -XX:GCStressInterval=9");
    EXPECT_EQ(config.initial_heap_bytes, 64 * mb);
    EXPECT_EQ(config.min_heap_bytes, 64 * mb);
    EXPECT_EQ(config.max_heap_bytes, gb);
    EXPECT_EQ(config.new_size, 8 * mb);
    EXPECT_EQ(config.max_new_size, 16 * mb);
    EXPECT_EQ(config.new_ratio, 3U);
    EXPECT_EQ(config.survivor_ratio, 5U);
    EXPECT_EQ(config.initial_survivor_ratio, 6U);
    EXPECT_EQ(config.max_tenuring_threshold, 16U);
    EXPECT_EQ(config.parallel_gc_threads, 7U);
    EXPECT_EQ(config.max_gc_pause_millis, 20U);
    EXPECT_EQ(config.min_heap_free_ratio, 10U);
    EXPECT_EQ(config.max_heap_free_ratio, 30U);
    EXPECT_EQ(config.tlab_size, 32 * kb);
    EXPECT_EQ(config.gc_stress_interval, 9U);
}

TEST(Syntax, EachSwitchReachesItsMember) {
    const std::vector<std::pair<std::string, bool Config::*>> switches = {
        {"UseParallelOldGC", &Config::use_parallel_old_gc},
        {"UseAdaptiveSizePolicy", &Config::use_adaptive_size_policy},
        {"UseTLAB", &Config::use_tlab},
        {"AlwaysPreTouch", &Config::always_pre_touch},
        {"UseTransparentHugePages", &Config::use_transparent_huge_pages},
        {"DisableExplicitGC", &Config::disable_explicit_gc},
        {"ScavengeBeforeFullGC", &Config::scavenge_before_full_gc},
        {"UseGCOverheadLimit", &Config::use_gc_overhead_limit},
        {"VerifyBeforeGC", &Config::verify_before_gc},
        {"VerifyAfterGC", &Config::verify_after_gc},
        {"PrintFlagsFinal", &Config::print_flags_final}};
    for (const auto& [name, member] : switches) {
        EXPECT_TRUE(resolve("-XX:+" + name).*member) << name;
        EXPECT_FALSE(resolve("-XX:-" + name).*member) << name;
    }
    EXPECT_TRUE(resolve("-Xcheck:refs").check_refs);
    EXPECT_TRUE(resolve("-Xlog:gc").logs.at(0).selects("gc", LogLevel::info));
    EXPECT_TRUE(resolve("-verbose:gc").logs.at(0).selects("gc", LogLevel::info));
}

TEST(Syntax, SizesTakeUnitsAndHexadecimal) {
    for (const std::string size : {"1073741824", "1048576k", "1024M", "1g", "0x40000000", "0X1G"}) {
        EXPECT_EQ(resolve("-Xmx" + size).max_heap_bytes, gb) << size;
    }
    EXPECT_EQ(resolve("-Xmx1T").max_heap_bytes, 1024 * gb);
}

TEST(Syntax, DecimalsAreReadWhole) {
    EXPECT_EQ(parse_value(FlagKind::decimal, "2.5"), 2.5);
    EXPECT_EQ(format_value(FlagKind::decimal, 0.1), "0.1");
    for (const char* bad : {"", "nan", "1.5x", "1,5", "1e999"}) {
        EXPECT_EQ(parse_value(FlagKind::decimal, bad), std::nullopt) << bad;
    }
}

TEST(Syntax, AnyWhiteSpaceSeparatesAndAByteOrderMarkIsSkipped) {
    const Config config = resolve("\xEF\xBB\xBF-Xmx64m\r\n\t-Xms32m \f\v-Xlog:gc\r\n");
    EXPECT_EQ(config.max_heap_bytes, 64 * mb);
    EXPECT_EQ(config.initial_heap_bytes, 32 * mb);
    EXPECT_EQ(config.logs.size(), 1U);
}

TEST(Syntax, TheLastOfARepeatedFlagWins) {
    EXPECT_EQ(resolve("-Xmx1g -XX:MaxHeapSize=2g -Xmx64m").max_heap_bytes, 64 * mb);
    EXPECT_EQ(resolve("-Xms1g -Xmx64m -Xms8m").initial_heap_bytes, 8 * mb);
    EXPECT_FALSE(resolve("-XX:+UseTLAB -XX:-UseTLAB").use_tlab);
    const Config config = resolve("-Xmn16m -XX:NewSize=4m");
    EXPECT_EQ(config.new_size, 4 * mb);
    EXPECT_EQ(config.max_new_size, 16 * mb);
}

TEST(Refusal, NamesTheWordAndTheFix) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"-XX:+UseSerailGC", "the nearest is -XX:+UseSerialGC"},
        {"-XX:+useparallelgc", "the nearest is -XX:+UseParallelGC"},
        {"-XX:SurviverRatio=4", "the nearest is -XX:SurvivorRatio=<n>"},
        {"-XX+UseTLAB", "the nearest is -XX:+UseTLAB"},
        {"UseSerialGC", "the nearest is -XX:+UseSerialGC"},
        {"-xmx512m", "the nearest is -Xmx<size>"},
        {"--Xms1g", "the nearest is -Xms<size>"},
        {"-Xlog:gcc", "the nearest is -Xlog:gc"},
        {"-XX:+-Xlog:gc", "unknown flag"},
        {"-XX:", "unknown flag"},
        {"-", "unknown flag"},
        {"-XX:UseTLAB", "write -XX:+UseTLAB or -XX:-UseTLAB"},
        {"-XX:UseTLAB=false", "write -XX:+UseTLAB or -XX:-UseTLAB"},
        {"-XX:+UseTLAB=1", "write -XX:+UseTLAB or -XX:-UseTLAB"},
        {"-XX:+NewRatio", "write -XX:NewRatio=<n>"},
        {"-XX:+NewRatio=2", "write -XX:NewRatio=<n>"},
        {"-XX:NewRatio", "write -XX:NewRatio=<n>"},
        {"-XX:NewRatio=", "bad value"},
        {"-XX:NewRatio=-1", "bad value"},
        {"-Xmx", "bad value"},
        {"-Xmx=1g", "-Xmx<size> takes"},
        {"-Xmx1.5g", "a whole number"},
        {"-Xmx1gb", "k, m, g or t"},
        {"-Xmx0x", "bad value"},
        {"-Xmx512", "from 1m to 1t"},
        {"-Xmx2t", "out of range"},
        {"-Xmx16777217t", "out of range"},
        {"-Xmx99999999999999999999999", "out of range"},
        {"-XX:MaxTenuringThreshold=17", "from 0 to 16"},
        {"-XX:ParallelGCThreads=4294967297", "from 1 to 256"}};
    for (const auto& [word, fix] : cases) {
        EXPECT_THAT(refusal("-Xlog:gc " + word), AllOf(HasSubstr(word), HasSubstr(fix)));
    }
}

TEST(Refusal, SaysWhereTheFlagCameFrom) {
    EXPECT_THAT(refusal("", {"-Xmx1q"}), HasSubstr("in TENURE_OPTIONS, '-Xmx1q'"));
    EXPECT_THAT(refusal(Options{.max_heap_bytes = 5}), HasSubstr("in tenure::Options, '-Xmx5'"));
    EXPECT_THAT(refusal(Options{.pause_goal = std::chrono::milliseconds{-1}}),
                HasSubstr("MaxGCPauseMillis=-1"));
    EXPECT_THAT(refusal(Options{.collector = Collector{99}}), HasSubstr("Options::collector"));
}

TEST(Refusal, EscapesAndShortensWhatItQuotes) {
    EXPECT_THAT(refusal("\x1b[2J\xC2\xA0"), HasSubstr(R"('\x1b[2J\xc2\xa0')"));
    EXPECT_THAT(refusal(std::string{"-Xmx1g\0x", 8}), HasSubstr(R"('-Xmx1g\x00x')"));
    EXPECT_LT(refusal(std::string(mb, 'x')).size(), 200U);
}

TEST(Table, IsConsistent) {
    std::set<std::string_view> names;
    for (const Flag& flag : flag_table()) {
        SCOPED_TRACE(flag.name);
        EXPECT_TRUE(names.insert(flag.name).second);
        EXPECT_TRUE(flag.meaning.ends_with('.'));
        for (const std::string_view target : flag.stands_for) {
            ASSERT_NE(find_flag(target), nullptr);
        }
        EXPECT_TRUE(field_of(flag).write != nullptr || flag.field.write_text != nullptr ||
                    !flag.collector_name.empty());
        EXPECT_LT(field_of(flag).max, 0x1p53);
    }
    for (const FlagOrder& order : flag_orders()) {
        EXPECT_TRUE(names.contains(order.lower) && names.contains(order.upper)) << order.lower;
    }
}

TEST(Table, EveryRangeIsEnforcedAtBothEndsAndFitsItsMember) {
    for (const Flag& flag : flag_table()) {
        const FlagField& field = field_of(flag);
        if (field.kind == FlagKind::toggle || field.kind == FlagKind::text) {
            continue;
        }
        const std::string syntax = syntax_of(flag);
        const auto with = [&](FlagValue value) {
            return syntax.substr(0, syntax.find('<')) + format_value(field.kind, value);
        };
        for (const FlagValue end : {field.min, field.max}) {
            EXPECT_EQ(refusal(with(end)), "accepted");
            Config config;
            field.write(config, end);
            EXPECT_EQ(field.read(config), end) << syntax;
        }
        const FlagValue below = field.min - (target_of(flag).as_default == field.min - 1 ? 2 : 1);
        EXPECT_THAT(refusal(with(below)), HasSubstr(range_of(field)));
        EXPECT_THAT(refusal(with(field.max + 1)), HasSubstr(range_of(field)));
    }
}

TEST(Help, DescribesAShorthandByItsTarget) {
    const std::vector<FlagHelp> help = flag_help();
    ASSERT_EQ(help.size(), flag_table().size());
    const auto xmx = std::ranges::find(help, "-Xmx<size>", &FlagHelp::syntax);
    ASSERT_NE(xmx, help.end());
    EXPECT_EQ(xmx->default_value, "MaxRAMPercentage of memory");
    EXPECT_EQ(xmx->collectors, "");
    EXPECT_THAT(xmx->meaning, HasSubstr("Sets MaxHeapSize."));
}

TEST(Help, FinalFlagsShowResolvedValues) {
    EXPECT_THAT(final_flags(resolve("-XX:+UseSerialGC -Xmx64m -XX:ParallelGCThreads=3")),
                AllOf(ContainsRegex("size_t MaxHeapSize += 67108864\n"),
                      ContainsRegex("bool UseSerialGC += true\n"),
                      ContainsRegex("bool UseParallelGC += false\n"),
                      ContainsRegex("uint ParallelGCThreads += 1\n"),
                      ContainsRegex("uint NewRatio += automatic\n")));
}

} // namespace
} // namespace tenure::detail
