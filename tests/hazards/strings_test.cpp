#include "collections_from_outside.hpp"
#include "support/collector_test.hpp"

// Comparing, hashing and copying long strings meets no barrier, so only a signal can stop it.

namespace tenure::test {
namespace {

TENURE_SUITE(MovingStrings);

constexpr std::size_t text_bytes = longest_moving_bytes;

/// Calls `holds` with two equal Strings that only Roots point to.
template <class Check>
std::size_t wrong_results(const std::string& flags, Check holds) {
    Heap heap{flags + large_poisoning_heap};
    const std::string text(text_bytes, 'x');
    const auto make_copy = [&] { return Root{make_string(text)}; };
    Root<String> a;
    Root<String> b;
    unsigned calls = 0;
    return failures_during_collections(heap, 24, [&] {
        // Young arrays are the likeliest to move.
        if (calls++ % 16 == 0) {
            a = out_of_line(make_copy);
            b = out_of_line(make_copy);
            scrub_stack();
        }
        return out_of_line([&] { return holds(*a, *b); });
    });
}

TEST_P(MovingStrings, AreEqual) { EXPECT_EQ(wrong_results(flags(), std::equal_to{}), 0U); }

TEST_P(MovingStrings, AreOrdered) {
    const auto tie = [](const String& a, const String& b) { return std::is_eq(a <=> b); };
    EXPECT_EQ(wrong_results(flags(), tie), 0U);
}

TEST_P(MovingStrings, AreCopied) {
    const auto copies = [](const String& a, const String& b) { return *make_string(a) == b; };
    EXPECT_EQ(wrong_results(flags(), copies), 0U);
}

TEST_P(MovingStrings, AreFoundAsKeys) {
    const auto finds = [](String& a, const String& b) {
        return make<HashMap<Ref<String>, int>>({{&a, 1}})->contains(b);
    };
    EXPECT_EQ(wrong_results(flags(), finds), 0U);
}

} // namespace
} // namespace tenure::test
