#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <deque>
#include <optional>

namespace tenure::test {
namespace {

TENURE_SUITE(ManyMonitors);

/// Returns once another thread has locked each of `objects`.
void lock_each_on_another_thread(Heap& heap, const Root<Array<Ref<Node>>>& objects) {
    attached_thread(heap, [&] {
        for (Node* const object : *objects) {
            const Synchronized lock{object};
            ++object->value;
        }
    }).join();
}

// A search through the locks that are held would take 10^10 steps.
TEST_P(ManyMonitors, AreReenteredAfterMovingAndReleasedOldestFirst) {
    constexpr std::size_t count = 100'000;
    Heap heap{flags("-Xmx64m")};
    const Root objects = make_array<Ref<Node>>(count);
    std::deque<Synchronized> held;
    for (std::size_t i = 0; i < count; ++i) {
        (*objects)[i] = make<Node>();
        held.emplace_back((*objects)[i]);
    }
    heap.collect_young(Stacks::ignore);
    for (Node* const object : *objects) {
        const Synchronized again{object};
        ++object->value;
    }
    while (!held.empty()) {
        held.pop_front();
    }
    lock_each_on_another_thread(heap, objects);
    EXPECT_TRUE(std::ranges::all_of(*objects, [](Node* object) { return object->value == 2; }));
}

TEST_P(ManyMonitors, OneOfThemThatEndsOnAnotherThreadIsReported) {
    const auto end_elsewhere = [] {
        Heap heap{flags()};
        std::deque<std::optional<Synchronized>> held;
        while (held.size() < 20) {
            held.emplace_back(make<Node>());
        }
        attached_thread(heap, [&] { held.back().reset(); }).join();
    };
    EXPECT_DEATH(end_elsewhere(), "other than the one that made it");
}

} // namespace
} // namespace tenure::test
