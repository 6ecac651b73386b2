#include "barriers/cells.hpp"
#include "concurrent/generations.hpp"

// A thread that only reads references can neither keep a marking from ending nor fill the heap.

namespace tenure::test {
namespace {

TENURE_CONCURRENT_SUITE(WeakReaders);

/// One step of a read of `cell`, which returns Barriers::undecided where get() would wait.
detail::Address try_to_read(detail::Cell* cell) {
    const detail::SlowPath path{"read a cell"};
    const detail::ColouredWord word = path.read(&cell->key);
    return path.thread.core.barriers().read_cell(path.thread, &cell->key, word);
}

TEST_P(WeakReaders, ReviveForOnlyAFewRoundsAndThenWaitForTheVerdict) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        constexpr std::size_t count = 10;
        std::vector<Root<Node>> lists;
        std::vector<detail::Cell*> heads;
        std::vector<detail::Cell*> tails;
        for (std::size_t i = 0; i < count; ++i) {
            Node* const list = lists.emplace_back(make_list(2));
            heads.push_back(detail::make_cell({.key = list}));
            tails.push_back(detail::make_cell({.key = list->next}));
        }
        generation.adopt_objects(heap);
        lists.clear();

        // Before each round, one more dead list is revived, and stays strongly reachable.
        HeldCycle cycle{heap, generation.starter};
        for (cycle.run_to(generation.marking_drained);
             try_to_read(heads[lists.size()]) != detail::Barriers::undecided;) {
            lists.emplace_back(static_cast<Node*>(detail::read_cell(heads[lists.size()]->key)));
            ASSERT_LT(lists.size(), 6U);
            cycle.run_to(generation.marking_drained);
        }
        ASSERT_FALSE(lists.empty());

        // One reader waits for a dead object. Those of live objects get them.
        std::atomic<bool> got_null{false};
        std::jthread reader = attached_thread(
            heap, [&] { got_null = detail::read_cell(heads[count - 1]->key) == nullptr; });
        for (std::size_t i = 0; i < lists.size(); ++i) {
            EXPECT_EQ(detail::read_cell(tails[i]->key), lists[i]->next);
        }
        cycle.finish();
        {
            const Blocking joining;
            reader.join();
        }
        EXPECT_TRUE(got_null);
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(std::ranges::all_of(lists, [](Node* list) { return is_list(list, 2); }));
    });
}

/// Fills a cache that is twice the heap's size. At the start of every marking, a reader is given
/// time to get all of it.
template <class Reference>
void overfill_cache_beside_a_reader(const std::string& flags) {
    constexpr std::size_t count = 320;
    Heap heap{flags};
    const Root cache = make_array<AtomicRef<Reference>>(count);
    const Root live = make_array<char>(1);
    const Root to_live = make<Reference>(live);
    std::atomic<bool> ending{false};
    std::atomic<bool> lost_live{false};
    std::atomic<std::uint64_t> passes{0};
    std::jthread reader = attached_thread(heap, [&] {
        for (; !ending; ++passes) {
            for (const AtomicRef<Reference>& entry : *cache) {
                if (const Reference* const reference = entry.load()) {
                    static_cast<void>(reference->get());
                }
            }
            lost_live = lost_live || to_live->get() == nullptr;
            std::this_thread::yield();
        }
    });
    {
        // A reader that waits for the verdict makes no pass, so the marking waits only so long.
        const detail::Suspension suspension;
        internals(heap).phase_hook.set([&](Phase phase) {
            if (phase == Phase::young_marking_started || phase == Phase::old_marking_started) {
                const std::uint64_t wanted = passes + 2;
                for (int tries = 0; passes < wanted && tries < 20; ++tries) {
                    std::this_thread::sleep_for(std::chrono::microseconds{200});
                }
            }
        });
    }
    const auto fill = [&] {
        for (std::size_t i = 0; i < 2 * count; ++i) {
            (*cache)[i % count].store(make<Reference>(make_array<char>(50'000)));
        }
    };
    EXPECT_NO_THROW(fill());
    ending = true;
    const detail::Suspension suspension;
    reader.join();
    internals(heap).phase_hook.set({});
    internals(heap).policy().inspect([] {}); // waits for any cycle that is inside the hook
    EXPECT_FALSE(lost_live);
}

TEST_P(WeakReaders, DoNotKeepSoftReferencesFromBeingClearedBeforeOutOfMemory) {
    overfill_cache_beside_a_reader<Soft<Array<char>>>(flags("-Xmx8m"));
}

TEST_P(WeakReaders, DoNotFillTheHeapWithWeaklyHeldObjects) {
    overfill_cache_beside_a_reader<Weak<Array<char>>>(flags("-Xmx8m"));
}

} // namespace
} // namespace tenure::test
