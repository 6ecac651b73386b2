#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <numeric>
#include <random>

namespace tenure::test {
namespace {

using namespace std::string_view_literals;

TENURE_SUITE(Strings);

static_assert(detail::moves<String> && !std::is_copy_assignable_v<String>);

TEST_P(Strings, HoldAnyBytesAndEndWithNul) {
    const Heap heap{flags()};
    make_garbage(mb);
    const String* const string = make_string("a\0\xFF"sv);
    EXPECT_EQ(string->view(), "a\0\xFF"sv);
    EXPECT_EQ(string->size(), 3U);
    EXPECT_EQ((*string)[2], '\xFF');
    EXPECT_EQ(string->c_str()[3], '\0');
    EXPECT_TRUE(make<String>()->empty());
    EXPECT_STREQ(make_string({})->c_str(), "");
    EXPECT_EQ(string->at(0), 'a');
    EXPECT_THAT([&] { return string->at(3); },
                testing::ThrowsMessage<std::out_of_range>(
                    testing::HasSubstr("index 3 is out of range for a String of size 3")));
}

TEST_P(Strings, CompareWithOtherText) {
    const Heap heap{flags()};
    const String& pear = *make_string("pear");
    EXPECT_TRUE(pear == "pear");
    EXPECT_TRUE(std::string{"pear"} == pear);
    EXPECT_TRUE(pear != "pea"sv);
    EXPECT_TRUE("apple" < pear);
    EXPECT_TRUE(pear < "pears"sv);
}

TEST_P(Strings, SortAsStdStringsDoWhileTheyMove) {
    Heap heap{flags("-Xmx16m -XX:GCStressInterval=37")};
    std::mt19937_64 random{test_seed()};
    const Root strings{make<Vector<Ref<String>>>()};
    std::vector<std::string> model(scaled(400));
    for (std::string& text : model) {
        std::generate_n(std::back_inserter(text), random() % 20,
                        [&] { return "a\0\xF0"[random() % 3]; });
        strings->push_back(make_string(text));
    }
    std::ranges::sort(model);
    std::ranges::sort(*strings, [](String* a, String* b) { return *make_string(*a) < *b; });
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(std::ranges::equal(*strings, model, {}, &String::view));
}

TEST_P(Strings, AViewOutlivesItsString) {
    Heap heap{flags()};
    const std::string text(mb, 'x');
    const std::string_view small = out_of_line([] { return make_string("small")->view(); });
    const std::string_view large = out_of_line([&] { return make_string(text)->view(); });
    scrub_stack();
    churn(heap);
    EXPECT_EQ(small, "small");
    EXPECT_TRUE(large == text);
}

// From the tests of Rust's siphasher crate: the key is the bytes 0 to 15, and the message 0 to n-1.
TEST_P(Strings, TheHashIsSipHash13) {
    constexpr detail::SipKey key{0x0706050403020100, 0x0F0E0D0C0B0A0908};
    const std::pair<std::size_t, std::uint64_t> published[] = {
        {0, 0xABAC0158050FC4DC},  {1, 0xC9F49BF37D57CA93},  {2, 0x82CB9B024DC7D44D},
        {3, 0x8BF80AB8E7DDF7FB},  {4, 0xCF75576088D38328},  {5, 0xDEF9D52F49533B67},
        {6, 0xC50D2B50C59F22A7},  {7, 0xD3927D989BB11140},  {8, 0x369095118D299A8E},
        {9, 0x25A48EB36C063DE4},  {15, 0xD320D86D2A519956}, {16, 0xCC4FDD1A7D908B66},
        {63, 0x9D199062B7BBB3A8},
    };
    for (const auto& [length, hash] : published) {
        std::string message(length, '\0');
        std::iota(message.begin(), message.end(), '\0');
        EXPECT_EQ(detail::sip_hash(key, message), hash) << length << " bytes";
    }
    EXPECT_NE(detail::hash_bytes("text"), detail::sip_hash({}, "text"));
}

} // namespace
} // namespace tenure::test
