#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"

#include <limits>

namespace tenure::test {
namespace {

TENURE_SUITE(Capacity);

/// Keeps what `make_one` returns until the heap is full.
template <class Make>
Blocks fill(Make make_one) {
    Blocks blocks;
    try {
        for (;;) {
            blocks.emplace_back(make_one());
        }
    } catch (const OutOfMemory&) {
        return blocks;
    }
}

TEST_P(Capacity, AFullHeapThrowsKeepsItsDataAndRecovers) {
    static_assert(std::is_base_of_v<std::bad_alloc, OutOfMemory>);
    using Block = std::array<char, kb>;
    Heap heap{flags("-Xmx4m")};
    const Root list = make_list(1000);
    const auto fills_most_of_the_heap = [&](std::size_t block_bytes, void* (*make_one)()) {
        const Blocks blocks = fill(make_one);
        heap.verify();
        return blocks.size() * block_bytes > 2 * mb && heap.stats().committed_bytes <= 4 * mb;
    };
    EXPECT_TRUE(fills_most_of_the_heap(kb, []() -> void* { return make<Block>(); }));
    EXPECT_TRUE(fills_most_of_the_heap(kb, []() -> void* { return make_pinned<Block>(); }));
    EXPECT_TRUE(fills_most_of_the_heap(120 * kb, []() -> void* { return make_array<Block>(120); }));
    EXPECT_TRUE(fills_most_of_the_heap(kb, []() -> void* { return make<Block>(); }));
    EXPECT_TRUE(is_list(list, 1000));
}

TEST_P(Capacity, SeveralThreadsRunOutTogetherAndRecover) {
    Heap heap{flags("-Xmx4m")};
    std::array<Blocks, 3> held;
    std::vector<std::jthread> threads;
    threads.reserve(held.size());
    for (Blocks& blocks : held) {
        threads.push_back(attached_thread(
            heap, [&blocks] { blocks = fill([] { return make_array<char>(500); }); }));
    }
    threads.clear();
    heap.verify();
    held = {};
    EXPECT_TRUE(is_list(make_list(50'000), 50'000));
}

TEST_P(Capacity, ImpossibleSizesAreRefused) {
    constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
    Heap heap{flags("-Xmx4m")};
    for (const std::size_t length : {4 * mb, most / 16 + 1, most / 8 + 1, most - 15, most}) {
        SCOPED_TRACE(length);
        EXPECT_THROW(make_array<char>(length), OutOfMemory);
        EXPECT_THROW(make_array<Ref<Node>>(length), OutOfMemory);
        EXPECT_THROW(make_array<Node>(length), OutOfMemory);
        EXPECT_THROW(make<Vector<Node>>()->reserve(length), OutOfMemory);
        EXPECT_THROW((make<HashMap<int, int>>()->reserve(length)), OutOfMemory);
    }
    EXPECT_TRUE(is_list(make_list(10), 10));
    heap.verify();
}

TEST_P(Capacity, AnArrayThatEndsWithItsRegionIsHeldByItsEndPointerAlone) {
    // Such a heap has regions of 64 KB, and each of these sizes divides that.
    constexpr std::size_t region = 64 * kb;
    constexpr std::size_t overhead = 16;
    constexpr std::size_t humongous_padding = 56;
    for (const std::size_t length :
         {std::size_t{0}, kb - overhead, region - humongous_padding - overhead}) {
        SCOPED_TRACE(length);
        Heap heap{flags("-Xmx8m -XX:GCStressInterval=1000000")};
        const char* const end = out_of_line([&]() -> const char* {
            for (int tries = 0; tries < 100'000; ++tries) {
                Array<char>& array = *make_array<char>(length);
                std::ranges::fill(array, 'x');
                if (reinterpret_cast<std::uintptr_t>(array.end()) % region == 0) {
                    return array.end();
                }
            }
            return nullptr;
        });
        ASSERT_NE(end, nullptr);
        scrub_stack();
        churn(heap);
        heap.verify();
        const auto& array = *(reinterpret_cast<const Array<char>*>(opaque(end) - length) - 1);
        ASSERT_EQ(array.size(), length);
        EXPECT_EQ(static_cast<std::size_t>(std::ranges::count(array, 'x')), length);
    }
}

TEST_P(Capacity, AnObjectOfHalfTheHeapFitsAfterFragmentation) {
    Heap heap{flags("-Xmx8m")};
    Blocks blocks = hold(5 * mb);
    heap.collect(Stacks::ignore);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        if (i % 16 != 0) {
            blocks[i] = nullptr;
        }
    }
    heap.collect(Stacks::ignore);
    EXPECT_EQ(make_array<char>(4 * mb)->size(), 4 * mb);
}

TEST_P(Capacity, GarbageOfEveryKindIsCollectedUnasked) {
    const Heap heap{flags("-Xmx4m")};
    for (int i = 0; i < 100; ++i) {
        make_garbage(100 * kb);
        make_array<char>(200 * kb);
        for (int j = 0; j < 100; ++j) {
            make_pinned<std::array<char, kb>>();
        }
    }
    EXPECT_GT(heap.stats().allocated_bytes, 8 * heap.stats().max_bytes);
}

TEST_P(Capacity, TheHeapGrowsShrinksAndGivesMemoryBack) {
    Heap heap{flags("-Xmx128m")};
    Blocks blocks = hold(24 * mb, 16 * kb);
    const Blocks::size_type small_blocks = blocks.size();
    std::ranges::move(hold(8 * mb, 2 * mb), std::back_inserter(blocks));
    heap.collect(Stacks::ignore);
    EXPECT_GE(heap.stats().committed_bytes, 32 * mb);

    std::vector<Address> addresses;
    for (const Root<void>& block : blocks) {
        addresses.push_back(address_of(block));
    }
    const auto resident = [&] {
        return static_cast<std::size_t>(std::ranges::count_if(
            addresses, [](Address address) { return is_resident(pointer_to(address)); }));
    };
    EXPECT_EQ(resident(), blocks.size());

    blocks.clear();
    reclaim(heap);
    EXPECT_LT(heap.stats().used_bytes, mb);
    EXPECT_LT(heap.stats().committed_bytes, 16 * mb);
    EXPECT_LT(resident(), small_blocks / 2);
}

TEST_P(Capacity, XmsIsWhereTheHeapStartsAndTheLeastItShrinksTo) {
    const auto committed_after_shrinking = [](const std::string& sizes) {
        Heap heap{flags(sizes + " -XX:+AlwaysPreTouch")};
        hold(12 * mb);
        reclaim(heap);
        return heap.stats().committed_bytes;
    };
    EXPECT_GE(committed_after_shrinking("-Xms16m -Xmx32m"), 16 * mb);
    EXPECT_LT(committed_after_shrinking("-Xms1m -Xmx32m"), 12 * mb);
}

} // namespace
} // namespace tenure::test
