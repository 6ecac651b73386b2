// What the kernel is told about the heap: where huge pages may be, and what a core file gets.
#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"

#include <fstream>

namespace tenure::test {
namespace {

TENURE_SUITE(KernelAdvice);

constexpr std::uintptr_t frame_bytes = 2 * mb;

bool has_vm_flag(const void* address, const std::string& flag) {
    return mapping_flags(address).find(" " + flag) != std::string::npos;
}

std::uintptr_t frame_of(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) / frame_bytes;
}

/// The size of the mappings that a core file of this process would describe byte by byte.
std::size_t dumpable_bytes() {
    std::ifstream maps{"/proc/self/smaps"};
    std::size_t total = 0;
    std::size_t size = 0;
    for (std::string line; std::getline(maps, line);) {
        if (line.starts_with("Size:")) {
            size = std::stoul(line.substr(5)) * kb;
        } else if (line.starts_with("VmFlags:") && line.find(" wr") != std::string::npos &&
                   line.find(" dd") == std::string::npos) {
            total += size;
        }
    }
    return total;
}

// khugepaged fills any frame that is advised for huge pages and has one page left.
TEST_P(KernelAdvice, MemoryThatWasGivenBackSharesNoHugePageWithLiveObjects) {
    Heap heap{flags("-Xmx256m")};
    Blocks blocks = hold(48 * 900 * kb, 900 * kb);
    if (!has_vm_flag(blocks[0].get(), "hg")) {
        GTEST_SKIP() << "this system has no huge pages for the heap";
    }
    const Root dense = make_array<char>(8 * mb);
    std::vector<Address> addresses;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        addresses.push_back(address_of(blocks[index].get()));
        blocks[index] = index % 4 == 0 ? blocks[index] : nullptr;
    }
    reclaim(heap);

    std::size_t neighbours = 0;
    for (std::size_t index = 1; index < blocks.size(); index += 4) {
        const void* const dead = pointer_to(addresses[index]);
        if (frame_of(dead) == frame_of(blocks[index - 1].get())) {
            ++neighbours;
            EXPECT_FALSE(is_resident(dead));
            EXPECT_FALSE(has_vm_flag(dead, "hg"));
        }
    }
    EXPECT_GT(neighbours, 5U);
    EXPECT_TRUE(has_vm_flag(dense->data() + 4 * mb, "hg"));

    // Once the gaps are in use again, khugepaged is welcome.
    const Blocks refill = hold(36 * 1020 * kb, 1020 * kb);
    for (std::size_t index = 0; index < blocks.size(); index += 4) {
        blocks[index] = nullptr;
    }
    reclaim(heap);
    const Blocks rest = hold(16 * 1020 * kb, 1020 * kb);
    heap.collect();
    EXPECT_TRUE(has_vm_flag(pointer_to(addresses[21]), "hg"));
}

TEST_P(KernelAdvice, ScatteredSurvivorsAddFewMappingsAndNewMemoryBetweenThemGetsHugePages) {
    Heap heap{flags("-Xmx512m")};
    // Untouched, but for their headers. One frame in two keeps an object, in one of its halves.
    Blocks blocks = hold(200 * 1000 * kb, 1000 * kb);
    if (!has_vm_flag(blocks[0].get(), "hg")) {
        GTEST_SKIP() << "this system has no huge pages for the heap";
    }
    const std::size_t before = mapping_count();
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        blocks[index] = index % 4 == 0 ? blocks[index] : nullptr;
    }
    reclaim(heap);
    EXPECT_LT(mapping_count(), before + 45);

    std::size_t in_empty_frames = 0;
    Blocks added;
    while (added.size() < 60) {
        added.emplace_back(make_array<char>(1000 * kb));
        const void* const object = added.back().get();
        if (std::ranges::none_of(blocks, [&](const Root<void>& block) {
                return frame_of(block.get()) == frame_of(object);
            })) {
            ++in_empty_frames;
            EXPECT_TRUE(has_vm_flag(object, "hg")) << added.size();
        }
    }
    EXPECT_GT(in_empty_frames, 20U);
    EXPECT_LT(mapping_count(), before + 80);
}

TEST_P(KernelAdvice, ACoreFileGetsLiveObjectsAndLittleElse) {
    const std::size_t before = dumpable_bytes();
    Heap heap{flags("-Xmx4g -XX:ParallelGCThreads=1")};
    const Root list = make_list(1000);
    heap.collect();
    // Mostly the stacks of the collector's threads.
    const std::size_t when_empty = dumpable_bytes();
    EXPECT_LT(when_empty, before + 100 * mb);

    Root large = make_array<char>(600 * mb);
    const Root after = make_array<char>(20 * mb);
    EXPECT_FALSE(has_vm_flag(large->data() + 599 * mb, "dd"));
    large = nullptr;
    reclaim(heap);
    EXPECT_FALSE(has_vm_flag(after->data() + 19 * mb, "dd"));
    EXPECT_FALSE(has_vm_flag(list.get(), "dd"));
}

TEST_P(KernelAdvice, ACoreFileShrinksWithTheHeap) {
    Heap heap{flags("-Xmx4g -XX:ParallelGCThreads=1")};
    const Root list = make_list(1000);
    out_of_line([] { make_array<char>(600 * mb); });
    const std::size_t when_large = dumpable_bytes();
    reclaim(heap);
    reclaim(heap);
    EXPECT_LT(dumpable_bytes(), when_large - 500 * mb);
    EXPECT_FALSE(has_vm_flag(list.get(), "dd"));
}

} // namespace
} // namespace tenure::test
