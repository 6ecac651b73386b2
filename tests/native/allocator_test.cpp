#include "scanned.hpp"

#include <unistd.h>

#include <coroutine>
#include <cstring>
#include <deque>
#include <fstream>
#include <random>

namespace tenure::test {
namespace {

TENURE_SUITE(ScannedAllocators);

TEST_P(ScannedAllocators, KeepPointersAndRefsAliveAndInPlace) {
    Heap heap{flags("-Xmx32m -Xcheck:refs")};
    ScannedVector<Node*> pointers(1000);
    std::deque<Ref<Node>, scanned_allocator<Ref<Node>>> refs(1000);
    fill_with_nodes(pointers);
    fill_with_nodes(refs);
    collect_without_stacks(heap);
    EXPECT_EQ(count_damaged(pointers), 0U);
    EXPECT_EQ(count_damaged(refs), 0U);
}

TEST_P(ScannedAllocators, LetTheRestOfTheHeapMove) {
    Heap heap{flags("-Xmx32m")};
    ScannedVector<Node*> pointers(100);
    fill_with_nodes(pointers);
    std::vector<Address> children;
    for (const Node* const node : pointers) {
        children.push_back(address_of(node->next));
    }
    heap.collect_young(Stacks::ignore);
    std::size_t moved = 0;
    for (std::size_t index = 0; index < pointers.size(); ++index) {
        moved += address_of(pointers[index]->next) != children[index] ? 1 : 0;
    }
    EXPECT_GT(moved, pointers.size() / 2);
}

TEST_P(ScannedAllocators, HoldAnObjectByItsMiddleOrItsEnd) {
    Heap heap{flags("-Xmx32m")};
    ScannedVector<long*> inside;
    out_of_line([&] {
        for (const std::size_t length : {std::size_t{10}, std::size_t{100'000}}) {
            for (const std::size_t offset : {length / 2, length}) {
                auto& numbers = *make_array<long>(length);
                numbers[offset - 1] = 42;
                inside.push_back(numbers.data() + offset);
            }
        }
    });
    collect_without_stacks(heap);
    for (const long* const pointer : inside) {
        EXPECT_EQ(pointer[-1], 42);
    }
}

TEST_P(ScannedAllocators, KeepNothingOnceFreedNorInTheNextAllocation) {
    for (const std::size_t count : {2, 5, 7, 100, 3000, 20'000, 1'200'000}) {
        std::atomic<int> deaths{0};
        Heap heap{flags("-Xmx32m")};
        out_of_line([&] {
            ScannedVector<Mortal*> mortals(count);
            for (std::size_t index = count; index > count - std::min<std::size_t>(count, 7);) {
                mortals[--index] = make<Mortal>(deaths);
            }
            heap.collect_young();
        });
        ScannedVector<Mortal*> untouched;
        untouched.reserve(count);
        reclaim(heap);
        EXPECT_EQ(deaths, static_cast<int>(std::min<std::size_t>(count, 7))) << count;
    }
}

struct ScannedTask {
    struct promise_type : ScannedFrame {
        ScannedTask get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    std::coroutine_handle<> handle;
};

ScannedTask check_later(const Node* parameter, bool& is_whole) {
    const Ref<Node> local = make_list(10);
    co_await std::suspend_always{};
    is_whole = is_list(parameter, 20) && is_list(local, 10);
}

TEST_P(ScannedAllocators, ACoroutineWithAScannedFrameKeepsPlainPointers) {
    Heap heap{flags("-Xmx32m -Xcheck:refs")};
    bool is_whole = false;
    const ScannedTask task = out_of_line([&] { return check_later(make_list(20, 100), is_whole); });
    collect_without_stacks(heap);
    task.handle.resume();
    EXPECT_TRUE(is_whole);
}

TEST_P(ScannedAllocators, WhyAliveAndDumpsNameTheBlock) {
    Heap heap{flags("-Xmx32m")};
    ScannedVector<Node*> pointers(6);
    fill_with_nodes(pointers);
    std::ostringstream name;
    name << "block of 48 bytes at " << static_cast<void*>(pointers.data());
    const RootPath path = heap.why_alive(pointers[5]->next);
    EXPECT_EQ(path.start, RootPath::Start::native_block);
    EXPECT_EQ(path.name, name.str());
    EXPECT_EQ(path.steps.size(), 2U);

    const std::string file = testing::TempDir() + "scanned" + std::to_string(getpid()) + ".hprof";
    heap.dump(file);
    std::ifstream dump{file, std::ios::binary};
    const std::string bytes{std::istreambuf_iterator<char>{dump}, {}};
    EXPECT_NE(bytes.find("scanned " + name.str()), std::string::npos);
    std::remove(file.c_str());
}

TEST(ScannedAllocator, ServesEverySizeAndAlignmentToThreadsThatFreeEachOthers) {
    struct Piece {
        unsigned char* bytes;
        std::size_t size;
    };
    std::mutex lock;
    std::vector<Piece> pieces;
    const auto release = [](Piece piece) {
        EXPECT_EQ(std::count(piece.bytes, piece.bytes + piece.size, piece.size % 251), piece.size);
        detail::free_counted(piece.bytes, piece.size);
    };
    const auto work = [&](std::uint64_t seed) {
        std::mt19937_64 random{seed};
        for (std::size_t step = 0; step < scaled(20'000); ++step) {
            const std::size_t size = random() % (std::size_t{16} << random() % 13);
            const std::size_t alignment = random() % 8 == 0 ? std::size_t{1} << random() % 17 : 1;
            Piece piece{static_cast<unsigned char*>(detail::allocate_counted(size, alignment)),
                        size};
            ASSERT_EQ(reinterpret_cast<std::uintptr_t>(piece.bytes) % std::max(alignment, 16UL),
                      0U);
            std::memset(piece.bytes, static_cast<int>(size % 251), size);
            const std::lock_guard held{lock};
            pieces.size() < 2000 ? pieces.push_back(piece)
                                 : release(std::exchange(pieces[random() % pieces.size()], piece));
        }
    };
    {
        const std::jthread first{work, test_seed()};
        const std::jthread second{work, test_seed() + 1};
    }
    std::ranges::for_each(pieces, release);
}

TEST(ScannedAllocator, ThrowsForWhatItCannotHave) {
    scanned_allocator<long> allocator;
    EXPECT_THROW(static_cast<void>(allocator.allocate(std::size_t{1} << 50)), std::bad_alloc);
    EXPECT_THROW(static_cast<void>(allocator.allocate(SIZE_MAX / 4)), std::bad_array_new_length);
}

} // namespace
} // namespace tenure::test
