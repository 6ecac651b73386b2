// Regions that are nearly empty, but cannot be freed, cost only the pages that they use.
#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"

#include <unistd.h>

namespace tenure::test {
namespace {

class SparseRegions : public CollectorTest {
protected:
    static constexpr std::size_t heap_bytes = 64 * mb;
    static constexpr std::size_t region_bytes = 256 * kb;
    static constexpr std::size_t four_fifths = heap_bytes / 5 * 4;

    /// More than the side tables, work lists and thread stacks of such a heap take.
    static constexpr std::size_t overhead_bytes = 14 * mb;

    void SetUp() override {
        if (getpagesize() != 4096) {
            GTEST_SKIP() << "these regions have too few of such pages";
        }
        reset_peak();
        resident_before_ = resident_bytes();
    }

    [[nodiscard]] std::size_t resident_growth() const {
        return std::max(resident_bytes(), resident_before_) - resident_before_;
    }

    [[nodiscard]] std::size_t peak_growth() const {
        return peak_resident_bytes() - resident_before_;
    }

    struct Immovable {
        std::size_t number = 0;
        std::array<char, 2 * kb> bytes{};
    };

    /// Fills most of the heap with objects that never move, of which `one_in` so many stay.
    static std::vector<Root<Immovable>> scatter_immovables(std::size_t one_in = 64) {
        std::vector<Root<Immovable>> kept;
        std::vector<Root<Immovable>> dying;
        for (std::size_t count = 0; count < four_fifths / sizeof(Immovable); ++count) {
            const Root<Immovable> object = make_pinned<Immovable>();
            object->number = kept.size();
            (count % one_in == 0 ? kept : dying).push_back(object);
        }
        return kept;
    }

    static bool are_whole(const std::vector<Root<Immovable>>& kept) {
        std::size_t number = 0;
        return std::ranges::all_of(kept, [&](auto& object) { return object->number == number++; });
    }

    /// On the stack, each of these pins an object.
    using Pins = std::array<Node* volatile, 300>;

    static void scatter_pins(Pins& pins) {
        long value = 0;
        for (Node* volatile& pin : pins) {
            pin = make<Node>(value++);
            for (std::size_t garbage = 0; garbage < region_bytes; garbage += 8 * kb) {
                make_array<char>(8 * kb);
            }
        }
    }

    static bool are_whole(const Pins& pins) {
        long value = 0;
        return std::all_of(pins.begin(), pins.end(),
                           [&](const Node* pin) { return pin->value == value++; });
    }

    /// Live arrays, each of which is full of its own number.
    struct Buffers {
        void add(std::size_t bytes, std::size_t each) {
            for (std::size_t added = 0; added < bytes; added += each) {
                Array<char>& array = *make_array<char>(each);
                std::ranges::fill(array, static_cast<char>(all.size()));
                all.emplace_back(&array);
            }
        }

        [[nodiscard]] bool are_whole() const {
            std::size_t number = 0;
            return std::ranges::all_of(all, [&](const Root<Array<char>>& array) {
                const std::string expected(array->size(), static_cast<char>(number++));
                return std::string_view{array->data(), array->size()} == expected;
            });
        }

        std::vector<Root<Array<char>>> all;
    };

private:
    std::size_t resident_before_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, SparseRegions, testing::ValuesIn(collector_help()), collector_name);

TEST_P(SparseRegions, OfImmovableObjectsLeaveFourFifthsOfTheHeapUsable) {
    Heap heap{flags("-Xmx64m")};
    const auto kept = scatter_immovables();
    Buffers buffers;
    buffers.add(four_fifths, 4 * kb);
    heap.verify();
    EXPECT_TRUE(are_whole(kept) && buffers.are_whole());
    EXPECT_LT(peak_growth(), heap_bytes + overhead_bytes);
}

TEST_P(SparseRegions, OfPinnedObjectsLeaveRoomForOneObjectOfFourFifthsOfTheHeap) {
    Heap heap{flags("-Xmx64m")};
    Pins pins{};
    scatter_pins(pins);
    std::ranges::fill(*make_array<char>(four_fifths), 'x');
    heap.verify();
    EXPECT_TRUE(are_whole(pins));
    EXPECT_LT(peak_growth(), heap_bytes + overhead_bytes);
}

TEST_P(SparseRegions, AtTheEndsOfBuffersLeaveFourFifthsOfTheHeapUsable) {
    for (const std::size_t each : {region_bytes, region_bytes / 2}) {
        Heap heap{flags("-Xmx64m")};
        Buffers buffers;
        buffers.add(four_fifths, each);
        EXPECT_TRUE(buffers.are_whole());
        EXPECT_LT(peak_growth(), heap_bytes + overhead_bytes);
    }
}

TEST_P(SparseRegions, OfEveryKindAtOnceLeaveFourFifthsOfTheHeapUsableAgainAndAgain) {
    Heap heap{flags("-Xmx64m -XX:+VerifyAfterGC")};
    const auto kept = scatter_immovables();
    Pins pins{};
    scatter_pins(pins);
    // Each round needs the pages that the one before it used, in other regions.
    for (const std::size_t each : {region_bytes, 4 * kb, region_bytes}) {
        SCOPED_TRACE(each);
        scrub_stack();
        Buffers buffers;
        buffers.add(four_fifths - kept.size() * sizeof(Immovable), each);
        heap.collect();
        EXPECT_TRUE(are_whole(kept) && are_whole(pins) && buffers.are_whole());
    }
    EXPECT_TRUE(are_whole(scatter_immovables(1)) && are_whole(kept) && are_whole(pins));
    EXPECT_LT(peak_growth(), heap_bytes + 2 * overhead_bytes);
}

// Three such buffers fill a region, however it is compacted, and leave a quarter of it unused.
TEST_P(SparseRegions, AtTheEndsOfOldRegionsDoNotMakeANearlyFullHeapThrash) {
    Heap heap{flags("-Xmx64m")};
    Buffers buffers;
    // Nearly every region, less those that a concurrent collector keeps for relocation.
    const bool reserves = heap.collector() == Collector::zgc || heap.collector() == Collector::c4;
    buffers.add(heap_bytes / 100 * (reserves ? 72 : 74), region_bytes / 4);
    const std::uint64_t before = heap.stats().young_collections + heap.stats().old_collections;
    make_garbage(heap_bytes);
    EXPECT_LT(heap.stats().young_collections + heap.stats().old_collections - before, 40U);
    EXPECT_TRUE(buffers.are_whole());
}

TEST_P(SparseRegions, AreNotResidentAfterACollection) {
    Heap heap{flags("-Xmx64m")};
    const auto kept = scatter_immovables();
    heap.collect();
    Pins pins{};
    scatter_pins(pins);
    Buffers buffers;
    buffers.add(8 * mb, region_bytes);
    heap.collect();
    EXPECT_LT(heap.stats().committed_bytes, 16 * mb);
    EXPECT_LT(resident_growth(), 16 * mb + overhead_bytes);
    EXPECT_TRUE(are_whole(kept) && are_whole(pins) && buffers.are_whole());
}

// The pins' regions are the lowest, and the data above them is compacted into their released pages.
TEST_P(SparseRegions, DoNotRaiseResidentMemoryPastTheLimitWhenObjectsSlideIntoThem) {
    Heap heap{flags("-Xmx64m")};
    Pins pins{};
    scatter_pins(pins);
    heap.collect();
    Buffers buffers;
    buffers.add(four_fifths, 4 * kb);
    for (std::size_t index = 0; index < buffers.all.size(); index += 16) {
        buffers.all[index] = make_array<char>(0);
    }
    heap.collect();
    heap.verify();
    EXPECT_TRUE(are_whole(pins) && buffers.are_whole());
    EXPECT_LT(peak_growth(), heap_bytes + overhead_bytes);
}

} // namespace
} // namespace tenure::test
