#include "support/collector_test.hpp"
#include "support/held_cycle.hpp"
#include "support/process.hpp"

#include <set>

// What weak references and WeakMaps cost in the table of cells, and when that is given back.

namespace tenure::test {
namespace {

TENURE_SUITE(CellCosts);

using CountMap = WeakMap<Ref<long>, long>;
constexpr long many_entries = 60'000;

Root<Vector<Ref<long>>> fill_with_new_keys(CountMap* map) {
    const Root keys = make<Vector<Ref<long>>>();
    for (long i = 0; i < many_entries; ++i) {
        (*map)[keys->emplace_back(make<long>(i))] = i;
    }
    return keys;
}

std::vector<detail::CellPage*> cell_pages(const Heap& heap, bool only_young) {
    detail::MappedVector<detail::CellPage*> pages;
    internals(heap).cells.list_pages(only_young, pages);
    return {pages.begin(), pages.end()};
}

TEST_P(CellCosts, YoungCollectionsSkipTheOldEntriesOfAMapInALocalVariable) {
    Heap heap{flags("-Xms128m -Xmx128m -XX:MaxTenuringThreshold=1")};
    CountMap* const map = make<CountMap>();
    const Pin pin{map};
    const Root keys = fill_with_new_keys(map);
    for (int i = 0; i < 4; ++i) {
        heap.collect_young();
    }
    EXPECT_LT(cell_pages(heap, true).size(), cell_pages(heap, false).size() / 8);
    EXPECT_EQ(map->at((*keys)[many_entries - 1]), many_entries - 1);
}

TEST_P(CellCosts, TheEntriesOfALargeMapDieWithIt) {
    Heap heap{flags("-Xmx64m")};
    Root map = make<CountMap>();
    const Root keys = fill_with_new_keys(map);
    map = nullptr;
    heap.collect(Stacks::ignore);
    EXPECT_TRUE(cell_pages(heap, false).empty());
}

TEST_P(CellCosts, AnEmptiedMapGivesUpItsStorageAndItsCells) {
    enum class By { erasing_keys, erasing_iterators, clearing, asking_size, inserting };
    for (const By by :
         {By::erasing_keys, By::erasing_iterators, By::clearing, By::asking_size, By::inserting}) {
        Heap heap{flags("-Xmx64m")};
        const Root map = make<CountMap>();
        Root keys = fill_with_new_keys(map);
        const std::vector<detail::CellPage*> pages = cell_pages(heap, false);
        if (by == By::erasing_keys) {
            std::ranges::for_each(*keys, [&](long* key) { map->erase(key); });
        } else if (by == By::erasing_iterators) {
            for (auto entry = map->begin(); entry != map->end();) {
                entry = map->erase(entry);
            }
        } else if (by == By::clearing) {
            map->clear();
        }
        keys = nullptr;
        heap.collect(Stacks::ignore);
        if (by == By::asking_size) {
            EXPECT_EQ(map->size(), 0U);
        } else if (by == By::inserting) {
            (*map)[make<long>()] = 1;
        }
        heap.collect(Stacks::ignore);
        EXPECT_LT(heap.stats().used_bytes, 16 * kb);

        // The first megabyte of the table stays.
        const auto resident = std::ranges::count_if(
            pages, [](const detail::CellPage* page) { return is_resident(page->cells().data()); });
        EXPECT_LT(static_cast<std::size_t>(resident), pages.size() / 2);

        const Root key = make<long>();
        (*map)[key] = 7;
        EXPECT_EQ(map->at(key), 7);
    }
}

TEST_P(CellCosts, FreedCellsAreUsedAgain) {
    Heap heap{flags()};
    std::set<detail::CellPage*> ever_used;
    for (int round = 0; round < 20; ++round) {
        for (int i = 0; i < 4000; ++i) {
            make<Weak<Node>>(make<Node>());
        }
        std::ranges::copy(cell_pages(heap, false), std::inserter(ever_used, ever_used.end()));
        heap.collect(Stacks::ignore);
    }
    EXPECT_LT(ever_used.size(), 3 * 4000 / detail::CellPage::capacity);
}

TEST_P(CellCosts, ThreadsThatFillPagesBesideCollectionsNeverShareACell) {
    Heap heap{flags()};
    std::atomic<int> wrong{0};
    std::atomic<int> running{4};
    std::vector<std::jthread> threads;
    for (int t = 0; t < 4; ++t) {
        threads.push_back(attached_thread(heap, [&] {
            const Root nodes = make_array<Ref<Node>>(500);
            const Root weaks = make_array<Ref<Weak<Node>>>(500);
            for (std::size_t i = 0; i < 30'000; ++i) {
                Ref<Node>& node = (*nodes)[i % 500];
                Ref<Weak<Node>>& weak = (*weaks)[i % 500];
                wrong += weak != nullptr && weak->get() != node ? 1 : 0;
                node = make<Node>();
                weak = make<Weak<Node>>(node);
            }
            --running;
        }));
    }
    for (int i = 0; i < 200 && running != 0; ++i) {
        heap.collect();
    }
    const Blocking joining;
    threads.clear();
    EXPECT_EQ(wrong, 0);
}

} // namespace
} // namespace tenure::test
