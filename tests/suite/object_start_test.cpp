#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <tenure/tenure.h>

#include <bit>

namespace tenure::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TENURE_SUITE(InteriorPointers);
TENURE_SUITE_FOR(InteriorPointerDeaths, only({Collector::g1}));

struct FirstPart {
    long balance = 100;
};
struct SecondPart {
    long hits = 7;
    char flags[8] = {};
};
struct TwoParts : FirstPart, SecondPart {};

struct Ticking {
    virtual void tick() {}
    long balance = 100;

protected:
    ~Ticking() = default;
};
struct Listening {
    virtual void notify() {}

protected:
    ~Listening() = default;
};
struct TickingListener final : Ticking, Listening {
    using Fields = tenure::Fields<TickingListener>;
};

SecondPart* make_second_part() { return opaque<SecondPart>(make<TwoParts>()); }

TEST_P(InteriorPointers, ABaseAMemberAndAnElementHashAsTheirObject) {
    const Heap heap{flags()};
    auto* const player = make<TickingListener>();
    const std::size_t by_base = identity_hash(static_cast<Listening*>(player));
    EXPECT_EQ(by_base, identity_hash(player));
    EXPECT_EQ(player->balance, 100);

    for (TwoParts* const parts : {make<TwoParts>(), make_pinned<TwoParts>()}) {
        EXPECT_EQ(identity_hash(static_cast<SecondPart*>(parts)), identity_hash(parts));
        EXPECT_EQ(tenure_hash(&parts->flags[3]), identity_hash(parts));
        EXPECT_EQ(parts->balance, 100);
    }
    for (const std::size_t length : {std::size_t{100}, 400 * kb}) {
        Array<long>& numbers = *make_array<long>(length);
        EXPECT_EQ(identity_hash(&numbers[length - 1]), identity_hash(&numbers));
        EXPECT_EQ(std::ranges::count(numbers, 0), length);
    }
}

TEST_P(InteriorPointers, NoOrdinaryValueBeforeThePointerPassesForAHeader) {
    const Heap heap{flags()};
    auto* const parts = make<TwoParts>();
    const std::size_t hash = identity_hash(parts);
    for (long number = -100'000; number < 300'000; number += 4) {
        const auto real = static_cast<float>(number) / 16;
        for (const long before : {number, number << 10, long{std::bit_cast<int>(real)}}) {
            parts->balance = before;
            ASSERT_EQ(identity_hash(&parts->hits), hash) << before;
        }
    }
}

TEST_P(InteriorPointers, TheStartIsFoundInAnotherThreadsOpenBuffer) {
    Heap heap{flags()};
    const Root parts = make<TwoParts>();
    std::size_t hash = 0;
    attached_thread(heap, [&] { hash = identity_hash(&parts->hits); }).join();
    EXPECT_EQ(hash, identity_hash(parts));
}

TEST_P(InteriorPointers, SynchronizedLocksTheWholeObject) {
    Heap heap{flags()};
    const Root parts = make<TwoParts>();
    Synchronized by_base{static_cast<SecondPart*>(parts.get())};
    ASSERT_EQ(parts->balance, 100);
    const std::jthread notifier = attached_thread(heap, [&] {
        Synchronized whole{parts};
        parts->hits = 8;
        whole.notify_all();
    });
    by_base.wait([&] { return parts->hits == 8; });
}

struct HasLabel {
    long number = 0;
    String label{"label"};
    using Fields = tenure::Fields<HasLabel, &HasLabel::label>;
};

TEST_P(InteriorPointers, CallsThatKeepThePointerThrow) {
    const Heap heap{flags()};
    SecondPart* const part = make_second_part();
    const auto names_the_place = ThrowsMessage<std::invalid_argument>(
        AllOf(HasSubstr("start of its object"), HasSubstr("offset 8"), HasSubstr("TwoParts")));
    EXPECT_THAT([&] { make<Weak<SecondPart>>(part); }, names_the_place);
    EXPECT_THAT([&] { make<Soft<SecondPart>>(part); }, names_the_place);
    EXPECT_THAT([&] { make<Phantom<SecondPart>>(part, nullptr); }, names_the_place);
    EXPECT_THAT([&] { register_finalizer(part, [](SecondPart*) {}); }, names_the_place);

    EXPECT_THROW(static_cast<void>(intern(&make<HasLabel>()->label)), std::invalid_argument);
}

TEST_P(InteriorPointers, CallsOfTheCApiThatKeepThePointerFail) {
    const Heap heap{flags()};
    SecondPart* const part = make_second_part();
    EXPECT_EQ(tenure_root_new(part), nullptr);
    EXPECT_THAT(tenure_error(), HasSubstr("offset 8"));
    EXPECT_EQ(tenure_weak_new(part), nullptr);
    EXPECT_EQ(tenure_ephemeron_new(part, nullptr), nullptr);
    EXPECT_EQ(tenure_ephemeron_new(make<Node>(), part), nullptr);
    EXPECT_EQ(tenure_register_finalizer(
                  part, [](void*, void*) {}, nullptr),
              TENURE_BAD_ARGUMENT);
    tenure_pin* const pin = tenure_pin_new(part);
    EXPECT_NE(pin, nullptr);
    tenure_pin_free(pin);
}

void expect_stop_at(void (*mistake)(), const char* holder) {
    const auto commit = [&] {
        const Heap heap{"-Xmx16m"};
        mistake();
        std::_Exit(0);
    };
    EXPECT_DEATH(commit(), AllOf(HasSubstr(holder), HasSubstr("start of an object"),
                                 HasSubstr("offset 8"), HasSubstr("InteriorRef")));
}

TEST_P(InteriorPointerDeaths, AConversionThatChangesTheAddressStops) {
    expect_stop_at([] { [[maybe_unused]] const Ref<SecondPart> ref = make<TwoParts>(); }, "a Ref");
    expect_stop_at([] { Ref<SecondPart>{} = make<TwoParts>(); }, "a Ref");
    expect_stop_at([] { [[maybe_unused]] const Ref<SecondPart> ref = Root{make<TwoParts>()}; },
                   "a Ref");
    expect_stop_at([] { Ref<SecondPart>{} = Root{make_second_part()}; }, "a Ref");
    expect_stop_at(
        [] { [[maybe_unused]] const Ref<long> ref = InteriorRef{&make<TwoParts>()->hits}; },
        "a Ref");
    expect_stop_at([] { const AtomicRef<SecondPart> ref{make<TwoParts>()}; }, "an AtomicRef");
}

TEST_P(InteriorPointerDeaths, APointerThatWasConvertedEarlierStops) {
    expect_stop_at([] { [[maybe_unused]] const Value value = make_second_part(); }, "a Value");
    expect_stop_at([] { AtomicRef<SecondPart>{}.store(make_second_part()); }, "an AtomicRef");
    expect_stop_at(
        [] {
            SecondPart* none = nullptr;
            AtomicRef<SecondPart>{}.compare_exchange_strong(none, make_second_part());
        },
        "an AtomicRef");
    expect_stop_at([] { (*make<HashMap<Ref<SecondPart>, int>>())[make_second_part()] = 1; }, "key");
    expect_stop_at([] { (*make<WeakMap<SecondPart, int>>())[make_second_part()] = 1; }, "key");
    expect_stop_at(
        [] {
            tenure_slot slot{};
            tenure_compare_exchange(&slot, nullptr, make_second_part());
        },
        "a slot");
}

TEST_P(InteriorPointerDeaths, HashingWhatIsInNoObjectStops) {
    const auto hash_a_local = [] {
        const Heap heap{flags()};
        const TwoParts local;
        static_cast<void>(identity_hash(&local.hits));
    };
    EXPECT_DEATH(hash_a_local(), "in no managed object");
}

TEST_P(InteriorPointers, AConversionThatKeepsTheAddressOrIsOfNullIsAccepted) {
    const Heap heap{flags()};
    const Ref<const FirstPart> first = make<TwoParts>();
    const Root<FirstPart> root = make<TwoParts>();
    const Ref<SecondPart> null = opaque<TwoParts>(nullptr);
    EXPECT_EQ(first->balance + root->balance, 200);
    EXPECT_EQ(null, nullptr);
}

} // namespace
} // namespace tenure::test
