#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <random>

namespace tenure::test {
namespace {

TENURE_SUITE(Values);

static_assert(sizeof(Value) == 8);

struct Box {
    Value content;
    using Fields = tenure::Fields<Box, &Box::content>;
};

TEST_P(Values, AnIntegerKeepsAll63BitsAndAllocatesNothing) {
    Heap heap{flags()};
    const Root box = make<Box>();
    EXPECT_EQ(box->content, nullptr);
    for (const std::int64_t number : {Value::min_integer, -1L, 0L, 2L, Value::max_integer}) {
        const std::uint64_t allocated = heap.stats().allocated_bytes;
        box->content = Value::integer(number);
        EXPECT_EQ(heap.stats().allocated_bytes, allocated);
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(box->content.is_integer());
        EXPECT_EQ(box->content.as_integer(), number);
        EXPECT_EQ(box->content.get(), nullptr);
    }
}

TEST_P(Values, AReferenceOnTheStackKeepsItsObject) {
    Heap heap{flags()};
    Value local = Value::integer(1);
    local = make_list(10);
    churn(heap);
    const Value copy = local;
    EXPECT_FALSE(copy.is_integer());
    EXPECT_TRUE(is_list(copy.get<Node>(), 10));
    EXPECT_EQ(copy, local);
}

TEST_P(Values, ContainersHoldThem) {
    Heap heap{flags()};
    const Root vector = make<Vector<Value>>();
    const Root map = make<HashMap<int, Value>>();
    for (int i = 0; i < 100; ++i) {
        vector->push_back(i % 2 == 0 ? Value::integer(i) : Value{make<Node>(i)});
        (*map)[i] = vector->back();
    }
    churn(heap, Stacks::ignore);
    EXPECT_EQ(map->at(98).as_integer(), 98);
    EXPECT_EQ(map->at(99).get<Node>()->value, 99);
    EXPECT_EQ(map->at(99), vector->back());
}

/// Slots go back and forth between lists and integers, of which some look like coloured pointers.
void mix_at_random(std::uint64_t seed) {
    constexpr std::size_t slots = 6000;
    std::mt19937_64 random{seed};
    const Root array = make_array<Value>(slots);
    const Root boxes = make_array<Ref<Box>>(slots);
    std::ranges::generate(*boxes, [] { return make<Box>(); });
    std::vector<std::optional<std::pair<bool, std::int64_t>>> expected(2 * slots);
    for (std::size_t step = 0; step < scaled(150'000); ++step) {
        const std::size_t index = random() % expected.size();
        Value& slot = index < slots ? (*array)[index] : (*boxes)[index - slots]->content;
        if (const auto& last = expected[index]) {
            ASSERT_EQ(slot.is_integer(), last->first);
            ASSERT_EQ(last->first ? slot.as_integer() : slot.get<Node>()->next->value,
                      last->second);
        }
        const auto address = reinterpret_cast<std::int64_t>(&slot);
        const std::int64_t number = (address << 15) + static_cast<std::int64_t>(random() % 32768);
        const bool integer = random() % 2 == 0;
        const std::int64_t kept = Value::integer(number).as_integer();
        slot = integer ? Value::integer(number) : Value{make<Node>(0, make<Node>(kept))};
        expected[index] = {integer, kept};
        make_garbage(64);
    }
}

TEST_P(Values, IntegersAndReferencesReplaceEachOtherInEveryGeneration) {
    Heap heap{flags("-Xmx6m -XX:MaxTenuringThreshold=1 -XX:MaxGCPauseMillis=1 -XX:+VerifyAfterGC "
                    "-XX:InitiatingHeapOccupancyPercent=0 -XX:CMSInitiatingOccupancyFraction=0")};
    const std::jthread other = attached_thread(heap, [] { mix_at_random(test_seed() + 1); });
    mix_at_random(test_seed());
    heap.collect();
}

} // namespace
} // namespace tenure::test
