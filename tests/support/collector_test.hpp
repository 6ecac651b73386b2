#pragma once

#include <tenure/tenure.hpp>

#include <gmock/gmock.h>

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

    /// `others`, after the flag that selects this run's collector.
    static std::string flags(const std::string& others = "-Xmx16m") {
        return GetParam().flag + " " + others;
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
