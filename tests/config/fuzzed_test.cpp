// The kinds of input on which scripts/fuzz has found a fault.

#include "fake_machine.hpp"

#include <gmock/gmock.h>

namespace tenure::detail {
namespace {

using testing::HasSubstr;

TEST(Fuzzed, NoTextValueHasANulByte) {
    for (const std::string flag : {"-Xloggc:", "-Xlog:gc:", "-XX:HeapDumpPath="}) {
        EXPECT_EQ(refusal(flag + "a"), "accepted");
        EXPECT_THAT(refusal(flag + std::string{"a\0b", 3}),
                    HasSubstr(flag + "a\\x00b' has a NUL byte"));
    }
}

} // namespace
} // namespace tenure::detail
