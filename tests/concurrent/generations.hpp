#pragma once

#include "support/collector_test.hpp"
#include "support/held_cycle.hpp"

// What it takes to run one test on a young cycle and on an old one.

#define TENURE_CONCURRENT_SUITE(suite)                                                             \
    TENURE_SUITE_FOR(suite, tenure::test::only({tenure::Collector::zgc, tenure::Collector::c4}))

namespace tenure::test {

/// The director starts no cycle in this heap until 20 MB are taken.
inline constexpr const char* quiet_heap = "-Xms64m -Xmx64m";

/// A few thousand nodes fill several regions of this one, which is quiet until 5 MB.
inline constexpr const char* small_regions = "-Xms16m -Xmx16m";

struct Generation {
    Starter starter;
    Phase marking_started, marking_drained, selected, flipped, copying;

    [[nodiscard]] bool is_old() const { return starter == Starter::collect; }

    [[nodiscard]] std::array<Phase, 5> phases() const {
        return {marking_started, marking_drained, selected, flipped, copying};
    }

    /// Puts all that Roots reach into this generation.
    void adopt_objects(Heap& heap) const {
        if (is_old()) {
            heap.collect(Stacks::ignore);
        }
    }

    /// Makes this generation's mark start the next flip: collect() first promotes everything.
    void approach_marking(HeldCycle& cycle) const {
        if (is_old()) {
            cycle.run_to(Phase::young_relocation_started);
        }
    }
};

inline constexpr Generation young_generation{
    Starter::collect_young,          Phase::young_marking_started,
    Phase::young_marking_drained,    Phase::young_relocation_selected,
    Phase::young_relocation_flipped, Phase::young_relocation_started};
inline constexpr Generation old_generation{Starter::collect,
                                           Phase::old_marking_started,
                                           Phase::old_marking_drained,
                                           Phase::old_relocation_selected,
                                           Phase::old_relocation_flipped,
                                           Phase::old_relocation_started};

/// Runs `body` for each generation, in a new heap that is verified afterwards.
inline void for_each_generation(const std::string& flags,
                                const std::function<void(Heap&, const Generation&)>& body) {
    for (const Generation& generation : {young_generation, old_generation}) {
        SCOPED_TRACE(generation.is_old() ? "old cycle" : "young cycle");
        Heap heap{flags + " -XX:+VerifyAfterGC"};
        body(heap, generation);
        heap.verify();
    }
}

/// A list for is_list(), in regions of `generation` that are half garbage.
inline Root<Node> make_sparse_list(Heap& heap, const Generation& generation, std::size_t length) {
    const Root list{make_list(2 * length)};
    generation.adopt_objects(heap);
    for (Node* node = list; node != nullptr; node = node->next) {
        node->value /= 2;
        node->next = node->next->next;
    }
    return list;
}

inline std::vector<Address> addresses_in(const Node* list) {
    std::vector<Address> addresses;
    for (; list != nullptr; list = list->next) {
        addresses.push_back(address_of(list));
    }
    return addresses;
}

inline std::size_t count_moved(const Node* list, const std::vector<Address>& before) {
    std::size_t moved = 0;
    for (const Address address : before) {
        moved += address_of(list) != address ? 1 : 0;
        list = list->next;
    }
    return moved;
}

} // namespace tenure::test
