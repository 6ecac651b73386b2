#pragma once

#include <tenure/tenure.hpp>

#include <gmock/gmock.h>

#include <cstdlib>
#include <ostream>
#include <string>

namespace tenure {

inline std::ostream& operator<<(std::ostream& out, const CollectorHelp& collector) {
    return out << collector.flag;
}

namespace test {

/// The fixture of a test that runs once for each collector.
class CollectorTest : public testing::TestWithParam<CollectorHelp> {
protected:
    CollectorTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

    /// `others`, after the flag that selects this run's collector and those in TENURE_TEST_FLAGS.
    /// Unlike TENURE_OPTIONS, that variable gives way to a test's own flags.
    ///
    /// Many tests need to know that no collection comes before a good part of -Xmx is used, so the
    /// heap starts large. self_sizing() leaves that out.
    static std::string flags(const std::string& others = "-Xmx16m") {
        return "-XX:InitialRAMPercentage=2 " + self_sizing(others);
    }

    static std::string self_sizing(const std::string& others) {
        const char* const common = std::getenv("TENURE_TEST_FLAGS");
        return GetParam().flag + " " + (common == nullptr ? "" : std::string{common} + " ") +
               others;
    }
};

inline std::string collector_name(const testing::TestParamInfo<CollectorHelp>& info) {
    return info.param.name;
}

inline std::vector<CollectorHelp> only(std::initializer_list<Collector> wanted) {
    std::vector<CollectorHelp> collectors = collector_help();
    std::erase_if(collectors, [&](const CollectorHelp& help) {
        return std::ranges::find(wanted, help.collector) == wanted.end();
    });
    return collectors;
}

} // namespace test
} // namespace tenure

/// Declares `suite`, whose TEST_Ps run for each of `collectors`.
#define TENURE_SUITE_FOR(suite, collectors)                                                        \
    using suite = tenure::test::CollectorTest;                                                     \
    INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(collectors), tenure::test::collector_name)

#define TENURE_SUITE(suite) TENURE_SUITE_FOR(suite, tenure::collector_help())
