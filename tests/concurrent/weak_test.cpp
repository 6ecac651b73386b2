#include "concurrent/generations.hpp"

// References that are read on either side of the end of a marking.

namespace tenure::test {
namespace {

TENURE_CONCURRENT_SUITE(HeldReferences);

constexpr std::size_t target_length = 100;

/// A weak reference, in `generation`, to a list that nothing else holds.
Root<Weak<Node>> make_dying(Heap& heap, const Generation& generation) {
    const Root list{make_list(target_length)};
    const Root weak{make<Weak<Node>>(list)};
    generation.adopt_objects(heap);
    return weak;
}

TEST_P(HeldReferences, GetJustBeforeMarkingEndsRevivesTheObject) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root weak = make_dying(heap, generation);
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.marking_drained);
        const Root revived{weak->get()};
        cycle.finish();
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(is_list(revived, target_length));
        EXPECT_EQ(weak->get(), revived);
    });
}

TEST_P(HeldReferences, GetJustAfterMarkingEndsReturnsNullOnlyForTheDead) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root live{make<Node>()};
        const Root to_live{make<Weak<Node>>(live)};
        const Root weak = make_dying(heap, generation);
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.is_old() ? Phase::old_marking_ended : Phase::young_marking_ended);
        EXPECT_EQ(weak->get(), nullptr);
        EXPECT_EQ(to_live->get(), live);
        const Root newborn{make<Node>()};
        EXPECT_EQ(make<Weak<Node>>(newborn)->get(), newborn);
    });
}

TEST_P(HeldReferences, AWeakMapWorksInEveryPhase) {
    for_each_generation(flags(small_regions), [](Heap& heap, const Generation& generation) {
        const Root keys = make_sparse_list(heap, generation, target_length);
        const Root map{make<WeakMap<Node, Ref<Node>>>()};
        const auto renew_all = [&] {
            for (Node* key = keys; key != nullptr; key = key->next) {
                Node* const value = map->contains(key) ? map->at(key).get() : make_list(3);
                map->erase(key);
                map->emplace(key, value);
            }
        };
        renew_all();
        generation.adopt_objects(heap);
        HeldCycle cycle{heap, generation.starter};
        for (const Phase phase : generation.phases()) {
            cycle.run_to(phase);
            renew_all();
        }
        cycle.finish();
        churn(heap, Stacks::ignore);
        EXPECT_EQ(map->size(), target_length);
        EXPECT_TRUE(
            std::ranges::all_of(*map, [](auto& entry) { return is_list(entry.second, 3); }));
    });
}

} // namespace
} // namespace tenure::test
