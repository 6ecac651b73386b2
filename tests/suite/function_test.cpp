#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <random>
#include <string>
#include <variant>

namespace tenure::test {
namespace {

TENURE_SUITE(Functions);

struct Button {
    long clicks = 0;
    Function<long()> on_click{};

    void count_own_clicks() {
        on_click = [this] { return ++clicks; };
    }
};

/// The Function that `build` returns, where no stack points to it or to its captures.
template <class Build>
Root<Button> button_with(Build build) {
    return out_of_line([&] { return Root{make<Button>(0, build())}; });
}

long click(const Root<Button>& button) {
    return out_of_line([&] { return button->on_click(); });
}

long doubled(long number) { return 2 * number; }

TEST_P(Functions, BehaveAsTheStandardOnes) {
    const Heap heap{flags()};
    Function<long(long)> function;
    EXPECT_FALSE(function);
    EXPECT_THROW(function(1), std::bad_function_call);
    function = doubled;
    EXPECT_EQ(function(4), 8);
    function = static_cast<long (*)(long)>(nullptr);
    EXPECT_TRUE(function == nullptr);
    function = std::function<long(long)>{};
    EXPECT_FALSE(function);

    const Function<long(Node*)> member = &Node::value;
    EXPECT_EQ(member(make<Node>(5)), 5);
    const Function deduced = [](std::unique_ptr<int> only_moved) { return *only_moved; };
    EXPECT_EQ(deduced(std::make_unique<int>(6)), 6);
    const Function<void(long)> ignoring = doubled;
    ignoring(1);

    Function<int()> counter = [count = 0]() mutable { return ++count; };
    EXPECT_EQ(counter(), 1);
    Function<int()> copy = counter;
    EXPECT_EQ(counter(), 2);
    EXPECT_EQ(copy(), 2) << "a copy has its own state";
    const Function<int()> moved = std::move(copy);
    EXPECT_EQ(moved(), 3);
    copy = nullptr;
    swap(copy, counter);
    EXPECT_TRUE(copy && !counter);
}

TEST_P(Functions, KeepEachKindOfCapture) {
    for (const char* const checks : {"", " -Xcheck:refs", " -XX:GCStressInterval=3"}) {
        Heap heap{flags(std::string{"-Xmx16m -XX:+VerifyAfterGC"} + checks)};
        const Root<Button> button = button_with([] {
            auto& numbers = *make_array<long>(3);
            numbers[2] = 4;
            const Function<long()> inner = [node = make<Node>(8)] { return node->value; };
            return [plain = make<Node>(1), ref = Ref{make<Node>(2)}, end = numbers.end(), inner,
                    list = Vector<Ref<Node>>{make<Node>(16)}, text = std::string(32, 'x'),
                    &member = make<Node>(64)->value, view = make_string("ab")->view()] {
                return plain->value + ref->value + end[-1] + inner() + list[0]->value +
                       static_cast<long>(text.size()) + member + (view == "ab" ? 128 : 0);
            };
        });
        for (int round = 0; round < 3; ++round) {
            heap.collect_young(Stacks::ignore);
            EXPECT_EQ(click(button), 255) << checks;
            heap.collect(Stacks::ignore);
            make_garbage(*checks == 0 ? 8 * mb : kb);
            EXPECT_EQ(click(button), 255) << checks;
        }
    }
}

TEST_P(Functions, KeepAnOldObjectThatWasCapturedAfterAnyNumberOfYoungCollections) {
    Heap heap{flags()};
    Root<Node> old = out_of_line([] { return Root{make_list(1000, 64)}; });
    heap.collect(Stacks::ignore);
    const Root<Button> button = button_with(
        [&] { return [list = old->next.get()] { return is_list(list, 999) ? 1 : 0; }; });
    old = nullptr;
    for (int round = 0; round < 3; ++round) {
        heap.collect_young(Stacks::ignore);
    }
    churn(heap, Stacks::ignore);
    churn(heap, Stacks::ignore);
    EXPECT_EQ(click(button), 1);
}

TEST_P(Functions, ACycleThroughOneDiesInOneCollection) {
    Heap heap{flags()};
    for (const bool old : {false, true}) {
        Root<Button> button = out_of_line([] { return Root{make<Button>()}; });
        if (old) {
            heap.collect(Stacks::ignore);
        }
        const Root<Weak<Button>> weak = out_of_line([&] {
            button->count_own_clicks();
            return Root{make<Weak<Button>>(button)};
        });
        EXPECT_EQ(click(button), 1);
        button = nullptr;
        old ? heap.collect(Stacks::ignore) : heap.collect_young(Stacks::ignore);
        EXPECT_TRUE(out_of_line([&] { return weak->get() == nullptr; })) << "old: " << old;
    }
}

TEST_P(Functions, CyclesThroughThemDoNotFillTheHeap) {
    const Heap heap{flags("-Xmx8m")};
    for (std::size_t i = 0; i < scaled(400'000); ++i) {
        auto* const button = make<Button>();
        button->count_own_clicks();
        ASSERT_EQ(button->on_click(), 1);
    }
}

TEST_P(Functions, TheCallableIsDestroyedOnce) {
    Heap heap{flags()};
    const auto shared = std::make_shared<long>(3);
    Root<Button> button = button_with([&] { return [shared] { return *shared; }; });
    reclaim(heap);
    EXPECT_EQ(shared.use_count(), 2);
    button = nullptr;
    reclaim(heap);
    EXPECT_EQ(shared.use_count(), 1);
}

// Such numbers lead to live objects, dead ones, headers, fillers and free memory.
TEST_P(Functions, NumbersThatLookLikePointersAreNeverChangedAndDoNoHarm) {
    Heap heap{flags("-Xmx8m -XX:+VerifyAfterGC")};
    std::mt19937_64 random{1};
    const Root buttons = make<Vector<Ref<Button>>>(std::size_t{50});
    std::vector<Address> expected(buttons->size());
    for (std::size_t step = 0; step < scaled(3000); ++step) {
        const std::size_t index = random() % buttons->size();
        if (Button* const earlier = (*buttons)[index]) {
            ASSERT_EQ(address_of(reinterpret_cast<void*>(earlier->on_click())), expected[index]);
        }
        const long number = reinterpret_cast<long>(make_list(100)) +
                            static_cast<long>(random() % (2 * mb)) - static_cast<long>(mb);
        expected[index] = address_of(reinterpret_cast<void*>(number));
        (*buttons)[index] = make<Button>(0, [number] { return number; });
        if (step % 500 == 0) {
            heap.collect();
        }
    }
    heap.verify();
}

TEST_P(Functions, AMutableOneKeepsWhatItPointsToDuringAndAfterACall) {
    Heap heap{flags()};
    Root<Weak<Node>> first;
    const Root<Button> button = button_with([&] {
        Node* const node = make<Node>(0);
        first = make<Weak<Node>>(node);
        return [&heap, plain = node, ref = Ref<Node>{}]() mutable {
            out_of_line([&] {
                plain = make<Node>(plain->value + 1);
                ref = make<Node>(100);
            });
            scrub_stack();
            churn(heap);
            if (plain->value == 2) {
                throw std::runtime_error{"the new pointers count all the same"};
            }
            return plain->value + ref->value;
        };
    });
    EXPECT_EQ(click(button), 101);
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(out_of_line([&] { return first->get() == nullptr; })) << "no longer captured";
    EXPECT_THROW(click(button), std::runtime_error);
    churn(heap, Stacks::ignore);
    EXPECT_EQ(click(button), 103);
}

TEST_P(Functions, TheWordOfACapturedRefMayBeReusedForData) {
    static constexpr long looks_stale = 0x12'3456'8FF8;
    Heap heap{flags()};
    const Root<Button> button = button_with([] {
        return [either = std::variant<Ref<Node>, long>{}, calls = 0]() mutable {
            if (++calls <= 2) {
                std::get<0>(either) = make<Node>(1);
            }
            if (calls == 2) {
                either = looks_stale;
            }
            return calls >= 2 ? std::get<1>(either) : 0;
        };
    });
    click(button);
    for (int round = 0; round < 2; ++round) {
        heap.collect(Stacks::ignore);
        heap.collect_young(Stacks::ignore);
        EXPECT_EQ(click(button), looks_stale);
    }
}

// Healing arms the word, and would look it up in forwarding tables that may be being replaced.
TEST_P(Functions, ACapturedRefIsNotHealedAsASlotIs) {
    constexpr long armed_bit = sizeof(Ref<Node>) == 8 ? 4 : 1;
    Heap heap{flags()};
    const Root<Button> button = button_with([] {
        return [ref = Ref{make<Node>(1000)}] {
            const long value = ref->value;
            return value + (*reinterpret_cast<const volatile unsigned char*>(&ref) & armed_bit);
        };
    });
    for (int round = 0; round < 3; ++round) {
        heap.collect_young(Stacks::ignore);
        EXPECT_EQ(click(button), 1000);
    }
}

TEST_P(Functions, ScatteredCapturedObjectsCanFillMuchOfTheHeap) {
    // Under ZGC and C4, timing decides whether eden takes the regions that the closures need.
    for (std::size_t round = 0; round < scaled(5); ++round) {
        const Heap heap{flags("-Xmx4m")};
        const Root kept = make_array<Ref<Button>>(16'000);
        for (Ref<Button>& survivor : *kept) {
            for (int i = 0; i < 20; ++i) {
                survivor = make<Button>();
                survivor->count_own_clicks();
            }
        }
        EXPECT_TRUE(
            std::ranges::all_of(*kept, [](Button* button) { return button->on_click() == 1; }));
    }
}

TEST_P(Functions, CapturedObjectsGrowOldWhereTheyAre) {
    Heap heap{flags("-Xms32m -Xmx32m -XX:+VerifyAfterGC")};
    Root buttons = make<Vector<Ref<Button>>>();
    const Root<Weak<Button>> middle = out_of_line([&] {
        for (int i = 0; i < 20'000; ++i) {
            buttons->emplace_back(make<Button>())->count_own_clicks();
        }
        return Root{make<Weak<Button>>((*buttons)[10'000])};
    });
    for (long round = 1; round <= 10; ++round) {
        heap.collect_young(Stacks::ignore);
        out_of_line([&] {
            for (Button* const button : *buttons) {
                ASSERT_EQ(button->on_click(), round);
                ASSERT_EQ(button->clicks, round);
            }
        });
    }
    out_of_line([&] { buttons->clear(); });
    heap.collect_young(Stacks::ignore);
    EXPECT_TRUE(out_of_line([&] { return middle->get() != nullptr; })) << "it is old";
    heap.collect(Stacks::ignore);
    EXPECT_TRUE(out_of_line([&] { return middle->get() == nullptr; }));
}

struct Mailbox {
    AtomicRef<Function<Node*()>> letter;
};

// A list is handed from closure to closure and held by nothing else, while cycles run.
TEST_P(Functions, ThreadsPassObjectsThroughThemWhileCollectionsRun) {
    Heap heap{flags("-Xmx16m -XX:+ExplicitGCInvokesConcurrent")};
    const Root boxes = make_array<Ref<Mailbox>>(300);
    const auto post = [](Mailbox* box, Node* list) {
        box->letter.store(make<Function<Node*()>>([list] { return list; }));
    };
    for (Ref<Mailbox>& box : *boxes) {
        box = make<Mailbox>();
        post(box, make_list(5));
    }
    const auto work = [&](unsigned seed) {
        std::mt19937 random{seed};
        for (std::size_t step = 0; step < scaled(100'000); ++step) {
            Mailbox* const from = (*boxes)[random() % boxes->size()];
            Node* const list = (*from->letter.load())();
            ASSERT_TRUE(is_list(list, 5));
            post(from, make_list(5, 32));
            post((*boxes)[random() % boxes->size()], list);
        }
    };
    const std::jthread collecting{[&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            heap.collect();
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }
    }};
    const std::jthread other = attached_thread(heap, [&] { work(1); });
    work(2);
}

TEST_P(Functions, TheHeapsGraphHasTheirCaptures) {
    Heap heap{flags()};
    const Root<Button> button =
        button_with([] { return [list = make_list(100)] { return list->value; }; });
    EXPECT_GT(out_of_line([&] { return heap.size_of(button).deep_bytes; }), 100 * node_bytes);
}

} // namespace
} // namespace tenure::test
