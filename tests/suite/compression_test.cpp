// What could go wrong with compressed references. All but the refusals hold in either build.
#include "support/collector_test.hpp"
#include "support/objects.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(Widths);

struct BothWidths {
    Ref<Node> first;
    AtomicRef<Node> second;
    Value wide;
    int number = 0;
    Ref<Node> odd;
    using Fields = tenure::Fields<BothWidths, &BothWidths::first, &BothWidths::second,
                                  &BothWidths::wide, &BothWidths::odd>;

    void fill(long seed) {
        first = make<Node>(seed);
        second.store(make<Node>(seed + 1));
        wide = make<Node>(seed + 2);
        number = -1;
        odd = make<Node>(seed + 3);
    }

    [[nodiscard]] bool holds(long seed) const {
        return first->value == seed && second.load()->value == seed + 1 &&
               wide.get<Node>()->value == seed + 2 && number == -1 && odd->value == seed + 3;
    }
};

static_assert(sizeof(Ref<Node>) == (detail::compressed_refs ? 4 : 8) && sizeof(Value) == 8);

TEST_P(Widths, OldObjectsAndArraysRememberSlotsOfBoth) {
    Heap heap{flags("-Xmx16m -XX:GCStressInterval=1000000 -XX:+VerifyAfterGC")};
    const Root object = make<BothWidths>();
    const Root array = make_array<BothWidths>(3);
    for (long seed = 0; seed < 40; seed += 10) {
        churn(heap, Stacks::ignore);
        object->fill(seed);
        (*array)[2].fill(seed);
        heap.collect_young(Stacks::ignore);
        EXPECT_TRUE(object->holds(seed) && (*array)[2].holds(seed));
    }
}

#pragma pack(push, 2)
struct Misplaced {
    short before = 0;
    Ref<Node> next;
    using Fields = tenure::Fields<Misplaced, &Misplaced::next>;
};

struct OddSized {
    Ref<Node> next;
    short after = 0;
    using Fields = tenure::Fields<OddSized, &OddSized::next>;
};
#pragma pack(pop)

TEST_P(Widths, PackedTypesWithUnalignedReferencesAreRefused) {
    const Heap heap{flags()};
    EXPECT_THROW(make<Misplaced>(), std::invalid_argument);
    EXPECT_THROW(make_array<OddSized>(2), std::invalid_argument);
}

TEST_P(Widths, RefsOnTheStackPinFromEitherHalfOfAWord) {
    Heap heap{flags("-Xmx16m -XX:GCStressInterval=1000000")};
    alignas(8) std::array<Ref<Node>, 2> locals;
    out_of_line([&] { locals = {make_list(3, kb), make_list(4, kb)}; });
    scrub_stack();
    churn(heap);
    EXPECT_TRUE(is_list(locals[0], 3) && is_list(locals[1], 4));
}

TEST_P(Widths, RefsReachBothEndsOfSixteenGigabytes) {
    Heap heap{flags("-Xmx16g -Xms16m -XX:-UseTransparentHugePages")};
    // The pages of these are never touched.
    const Root low = make_array<char>((16384 - 256) * mb);
    const Root both = make_array<Ref<Array<char>>>(2);
    both->at(0) = low;
    both->at(1) = make_array<char>(128 * mb);
    heap.collect(Stacks::ignore);
    EXPECT_EQ(both->at(0), low);
    EXPECT_GT(both->at(1)->data() - low->data(), 16000 * static_cast<long>(mb));
    EXPECT_EQ(both->at(1)->size(), 128 * mb);
    heap.verify();
}

#ifdef TENURE_COMPRESSED_REFS
TEST(Compression, RefusesWhatANarrowWordCannotDo) {
    const auto refusal = [](const char* flags) { return [flags] { const Heap heap{flags}; }; };
    using testing::HasSubstr;
    using testing::ThrowsMessage;
    for (const char* const flags : {"-XX:+UseZGC", "-XX:+UseC4GC"}) {
        EXPECT_THAT(refusal(flags), ThrowsMessage<OptionError>(HasSubstr("colour bits")));
    }
    for (const char* const flags : {"-Xmx16385m", "-Xms17g"}) {
        EXPECT_THAT(refusal(flags), ThrowsMessage<OptionError>(HasSubstr("over the 16 GB")));
    }
    EXPECT_LE(Heap{"-XX:MaxRAMPercentage=100"}.stats().max_bytes, 16384 * mb);
}
#endif

} // namespace
} // namespace tenure::test
