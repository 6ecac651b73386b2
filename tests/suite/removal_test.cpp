#include "support/collector_test.hpp"
#include "support/elements.hpp"

// What is removed from a container frees its memory at once, and keeps no object alive.

namespace tenure::test {
namespace {

TENURE_SUITE(Removal);

std::atomic<long> owned_buffers{0};

template <class T>
struct CountingAllocator {
    using value_type = T;

    CountingAllocator() = default;
    template <class U>
    CountingAllocator(CountingAllocator<U> /*other*/) {}

    T* allocate(std::size_t count) {
        ++owned_buffers;
        return std::allocator<T>{}.allocate(count);
    }

    void deallocate(T* buffer, std::size_t count) {
        --owned_buffers;
        std::allocator<T>{}.deallocate(buffer, count);
    }

    bool operator==(const CountingAllocator&) const = default;
};

using CountedText = std::basic_string<char, std::char_traits<char>, CountingAllocator<char>>;

CountedText long_text(int number) {
    return (std::string(50, 'x') + std::to_string(number)).c_str();
}

/// Its slots cannot be destroyed and made anew, as those of a text alone can.
struct TextAndRef {
    CountedText text;
    Ref<Node> node{};
};

template <class Sequence>
void expect_sequence_frees_at_once() {
    Sequence sequence;
    for (int i = 0; i < 100; ++i) {
        sequence.push_back({long_text(i)});
    }
    ASSERT_EQ(owned_buffers, 100);
    sequence.erase(sequence.begin() + 10, sequence.begin() + 20);
    sequence.erase(sequence.end() - 20, sequence.end() - 10);
    sequence.pop_back();
    EXPECT_EQ(owned_buffers, 79);
    sequence.resize(50);
    EXPECT_EQ(owned_buffers, 50);
    sequence.clear();
    EXPECT_EQ(owned_buffers, 0);
}

TEST_P(Removal, FromASequenceFreesMemoryAtOnce) {
    const Heap heap{flags()};
    expect_sequence_frees_at_once<Vector<TextAndRef>>();
    expect_sequence_frees_at_once<Deque<CountedText>>();
}

TEST_P(Removal, FromAMapFreesMemoryAtOnce) {
    const Heap heap{flags()};
    Map<CountedText, CountedText> tree;
    HashMap<int, CountedText> table;
    for (int i = 0; i < 500; ++i) {
        tree[long_text(i)] = long_text(i);
        table[i] = long_text(i);
    }
    for (int i = 1; i <= 400; ++i) {
        tree.erase(long_text(i));
        table.erase(i);
        ASSERT_EQ(owned_buffers, 3 * (500 - i));
    }
    tree.clear();
    table.clear();
    EXPECT_EQ(owned_buffers, 0);
}

TEST_P(Removal, FromAMapOrADequeKeepsNothingAlive) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    const Root map{make<Map<int, Ref<Mortal>>>()};
    const Root deque{make<Deque<Ref<Mortal>>>()};
    for (int i = 0; i < 2000; ++i) {
        map->emplace(i * 7 % 2000, make<Mortal>(deaths));
        deque->push_front(make<Mortal>(deaths));
    }
    for (int i = 0; i < 900; ++i) {
        map->erase(i * 11 % 2000);
        i % 2 == 0 ? deque->pop_front() : deque->pop_back();
    }
    reclaim(heap);
    EXPECT_EQ(deaths, 1800);
    map->clear();
    deque->clear();
    reclaim(heap);
    EXPECT_EQ(deaths, 4000);
}

TEST_P(Removal, FromAMapOrADequeGivesUpItsStorage) {
    Heap heap{flags("-Xmx64m")};
    const Root set{make<Set<long>>()};
    const Root deque{make<Deque<long>>()};
    for (long i = 0; i < 100'000; ++i) {
        set->insert(i);
        deque->push_back(i);
    }
    erase_if(*set, [](long number) { return number % 100 != 0; });
    deque->erase(deque->begin(), deque->end() - 1000);
    heap.collect(Stacks::ignore);
    EXPECT_LT(heap.stats().used_bytes, 256 * kb);
}

TEST_P(Removal, AnEmptyContainerHasNothingToGiveUp) {
    Heap heap{flags()};
    using AllSix = std::tuple<Vector<std::string>, Deque<std::string>, HashSet<std::string>,
                              HashMap<int, CountedText>, Set<long>, Map<int, Ref<Mortal>>>;
    const Root many{make_array<AllSix>(10'000)};
    heap.collect(Stacks::ignore);
    EXPECT_LT(heap.stats().used_bytes, many->size() * (sizeof(AllSix) + 8) + 64 * kb);
}

} // namespace
} // namespace tenure::test
