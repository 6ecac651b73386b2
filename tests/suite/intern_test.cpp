#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

// Interning and deduplication.

namespace tenure::test {
namespace {

TENURE_SUITE(SharedText);

constexpr const char* deduplicating = "-Xmx512m -XX:+UseStringDeduplication ";

std::string text_number(std::size_t number) {
    std::string text = std::to_string(number);
    text.resize(100, '.');
    return text;
}

/// The test's time limit ends this if the background thread never gets there.
void wait_until_shared(const Root<String>& a, const Root<String>& b) {
    while (a->c_str() != b->c_str()) {
        std::this_thread::yield();
    }
}

TEST_P(SharedText, InternGivesOneStringForEachText) {
    Heap heap{flags()};
    const Root first = make_string("ab");
    EXPECT_EQ(intern(first), first);
    churn(heap, Stacks::ignore);
    EXPECT_EQ(intern("ab"), first);
    EXPECT_EQ(intern(make_string("ab")), first);
    EXPECT_NE(intern(std::string_view{"ab\0", 3}), first);
    EXPECT_EQ(intern("")->view(), "");
    EXPECT_THROW(static_cast<void>(intern(static_cast<String*>(nullptr))), std::invalid_argument);
}

TEST_P(SharedText, TheTableKeepsNothingAlive) {
    Heap heap{flags("-Xmx4m")};
    for (std::size_t i = 0; i < scaled(60'000); ++i) {
        ASSERT_EQ(intern(text_number(i))->view(), text_number(i));
    }
    heap.collect(Stacks::ignore);
    EXPECT_EQ(heap.stats().used_bytes, 0U);
}

TEST_P(SharedText, AStringThatAFinalizerRevivesIsStillTheInternedOne) {
    Heap heap{flags()};
    Root<String> saved;
    register_finalizer(intern("ab"), [&](String* dead) { saved = dead; });
    reclaim(heap);
    EXPECT_EQ(intern("ab"), saved);
}

TEST_P(SharedText, ThreadsAgreeWhileTheHeapIsCollected) {
    Heap heap{flags("-Xmx8m -XX:GCStressInterval=499")};
    std::array<std::vector<Root<String>>, 3> kept;
    {
        std::vector<std::jthread> threads;
        for (auto& own : kept) {
            threads.push_back(attached_thread(heap, [&own] {
                for (std::size_t i = 0; i < scaled(3000); ++i) {
                    static_cast<void>(intern(text_number(i % 50)));
                    own.emplace_back(intern(std::to_string(i)));
                }
            }));
        }
    }
    EXPECT_TRUE(kept[0] == kept[1] && kept[1] == kept[2]);
}

TEST_P(SharedText, DeduplicationAtLeastHalvesAMillionStringsWithAThousandValues) {
    const std::size_t count =
        scaled(100) >= 100 ? 1'000'000 : 10'000; // the latter under a sanitizer
    Heap heap{flags(deduplicating)};
    const Root strings = make_array<Ref<String>>(count);
    for (std::size_t i = 0; i < count; ++i) {
        String* const string = make_string(text_number(i % 1000));
        (*strings)[i] = string;
    }
    for (const std::uint64_t made = heap.stats().allocated_bytes;
         heap.stats().used_bytes > made / 2;) {
        heap.collect(Stacks::ignore);
        std::this_thread::sleep_for(std::chrono::milliseconds{20});
    }
    for (std::size_t i = 0; i < count; i += 7) {
        ASSERT_EQ((*strings)[i]->view(), text_number(i % 1000));
    }
}

TEST_P(SharedText, DeduplicatedStringsKeepTheirIdentityAndTheirViews) {
    Heap heap{flags(deduplicating)};
    const Root a = make_string(text_number(1));
    const Root b = make_string(text_number(1));
    const std::array views{a->view(), b->view()};
    heap.collect();
    wait_until_shared(a, b);
    churn(heap);
    EXPECT_NE(a, b);
    EXPECT_THAT(views, testing::Each(text_number(1)));
}

TEST_P(SharedText, StringDeduplicationAgeThresholdIsTheYoungCollectionsToSurvive) {
    Heap heap{flags(deduplicating) + "-XX:StringDeduplicationAgeThreshold=2"};
    const std::array older{Root{make_string("a")}, Root{make_string("a")}};
    heap.collect_young(Stacks::ignore);
    const std::array newer{Root{make_string("b")}, Root{make_string("b")}};
    heap.collect_young(Stacks::ignore);
    wait_until_shared(older[0], older[1]);
    EXPECT_NE(newer[0]->c_str(), newer[1]->c_str());
    heap.collect_young(Stacks::ignore);
    wait_until_shared(newer[0], newer[1]);
}

} // namespace
} // namespace tenure::test
