#include "concurrent/generations.hpp"

#include <csignal>
#include <sys/mman.h>
#include <unistd.h>

// What a program may do while a cycle moves objects.

namespace tenure::test {
namespace {

TENURE_CONCURRENT_SUITE(HeldRelocation);

/// Holds each thread that reads one page until two have come.
class MeetingPoint {
public:
    /// Takes the first page that starts at or after `address`.
    explicit MeetingPoint(const void* address) {
        page = detail::align_up(detail::address_of(address), page_bytes);
        arrivals = 0;
        struct sigaction action {};
        action.sa_handler = [](int /*signal*/) {
            ++arrivals;
            const detail::Instant deadline = detail::Clock::now() + patience;
            while (arrivals < 2 && detail::Clock::now() < deadline) {
                sched_yield();
            }
            protect(PROT_READ | PROT_WRITE);
        };
        sigaction(SIGSEGV, &action, &previous_);
        protect(PROT_NONE);
    }
    ~MeetingPoint() {
        protect(PROT_READ | PROT_WRITE);
        sigaction(SIGSEGV, &previous_, nullptr);
    }

    static inline const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    static inline std::atomic<int> arrivals;

private:
    static void protect(int access) { mprotect(detail::pointer_to(page), page_bytes, access); }

    static inline std::atomic<detail::Address> page;
    struct sigaction previous_ {};
};

TEST_P(HeldRelocation, TwoThreadsCopyOneObjectAndAgreeOnTheWinner) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root bytes{make_array<char>(2 * MeetingPoint::page_bytes)};
        std::ranges::fill(*bytes, '.');
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.selected);
        const Address before = address_of(bytes->data());
        cycle.run_to(generation.copying);

        std::array<Address, 2> seen{};
        {
            const MeetingPoint inside_the_copy{pointer_to(before)};
            const auto write = [&](std::size_t index) {
                return attached_thread(heap, [&, index] {
                    (*bytes)[index] = 'w';
                    seen[index] = address_of(bytes->data());
                });
            };
            const std::array threads{write(0), write(1)};
        }
        cycle.finish();

        EXPECT_EQ(MeetingPoint::arrivals, 2);
        EXPECT_NE(seen[0], before);
        EXPECT_EQ(seen[1], seen[0]);
        EXPECT_EQ(address_of(bytes->data()), seen[0]);
        EXPECT_EQ(std::string(bytes->data(), bytes->size()),
                  "ww" + std::string(bytes->size() - 2, '.'));
    });
}

struct Cell {
    AtomicRef<Node> target;
    using Fields = tenure::Fields<Cell, &Cell::target>;

    /// Without a barrier.
    [[nodiscard]] Address stored_address() const {
        return address_of(detail::pointer_in(*reinterpret_cast<const detail::Word*>(&target)));
    }
};

TEST_P(HeldRelocation, ACompareExchangeOnAStaleWordComparesObjects) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root target{make<Node>(1)};
        const Root hit{make<Cell>(target.get())};
        const Root miss{make<Cell>(target.get())};
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.copying);

        Node* expected = target;
        ASSERT_NE(hit->stored_address(), address_of(expected));
        EXPECT_TRUE(hit->target.compare_exchange_strong(expected, make<Node>(2)));

        expected = nullptr;
        ASSERT_NE(miss->stored_address(), address_of(target.get()));
        EXPECT_FALSE(miss->target.compare_exchange_strong(expected, make<Node>(3)));
        EXPECT_EQ(expected, target.get());

        cycle.finish();
        churn(heap, Stacks::ignore);
        EXPECT_EQ(hit->target.load()->value, 2);
        EXPECT_EQ(miss->target.load(), target.get());
    });
}

TEST_P(HeldRelocation, AnIdentityHashTakenBeforeOrDuringAMoveStays) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const std::array<Root<Node>, 3> nodes{make<Node>(), make<Node>(), make<Node>()};
        const std::array phases{generation.selected, generation.flipped, generation.copying};
        std::array<Address, 3> before{};
        std::array<std::size_t, 3> hashes{};
        HeldCycle cycle{heap, generation.starter};
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            cycle.run_to(phases[index]);
            if (index == 0) {
                before = {address_of(nodes[0].get()), address_of(nodes[1].get()),
                          address_of(nodes[2].get())};
            }
            hashes[index] = identity_hash(nodes[index].get());
        }
        cycle.finish();

        for (std::size_t index = 0; index < nodes.size(); ++index) {
            const bool pinned_by_the_load = phases[index] == generation.flipped;
            EXPECT_EQ(address_of(nodes[index].get()) == before[index], pinned_by_the_load) << index;
            EXPECT_EQ(identity_hash(nodes[index].get()), hashes[index]) << index;
        }
    });
}

/// Sparse objects of one generation, each of which can be given a list of young nodes.
class Holders {
public:
    static constexpr std::size_t count = 2100;

    Holders(Heap& heap, const Generation& generation) {
        for (std::size_t index = 0; index < 2 * count; ++index) {
            (*all_)[index] = make<Node>();
        }
        generation.adopt_objects(heap);
        for (std::size_t index = 0; index < count; ++index) {
            (*all_)[2 * index + 1] = nullptr;
        }
    }

    [[nodiscard]] Node* at(std::size_t index) const { return (*all_)[2 * index]; }

    void lengthen_lists(std::size_t stride) {
        for (std::size_t index = 0; index < count; index += stride) {
            at(index)->next = make<Node>(++lengths_[index], at(index)->next);
        }
    }

    [[nodiscard]] std::vector<Address> addresses() const {
        std::vector<Address> addresses;
        for (std::size_t index = 0; index < count; ++index) {
            addresses.push_back(address_of(at(index)));
        }
        return addresses;
    }

    void expect_lists_to_survive(Heap& heap) const {
        churn(heap, Stacks::ignore);
        for (std::size_t index = 0; index < count; ++index) {
            ASSERT_TRUE(is_list(at(index)->next, lengths_[index])) << index;
        }
    }

private:
    const Root<Array<Ref<Node>>> all_{make_array<Ref<Node>>(2 * count)};
    std::vector<long> lengths_ = std::vector<long>(count);
};

TEST_P(HeldRelocation, YoungCyclesEndWhileAnOldOneIsHeld) {
    // After one cycle the lists are still young; after two they are old.
    for (const unsigned young_cycles : {1, 2}) {
        SCOPED_TRACE(young_cycles);
        Heap heap{flags(small_regions) + " -XX:+VerifyAfterGC"};
        Holders holders{heap, old_generation};
        HeldCycle cycle{heap, Starter::collect};
        const auto collect_young_at = [&](Phase phase) {
            cycle.run_to(phase);
            const Stats before = heap.stats();
            for (unsigned round = 0; round < young_cycles; ++round) {
                heap.collect_young(Stacks::ignore);
                make_garbage(256 * kb);
            }
            EXPECT_EQ(heap.stats().young_collections, before.young_collections + young_cycles);
            EXPECT_EQ(heap.stats().old_collections, before.old_collections);
        };
        cycle.run_to(Phase::young_relocation_started);
        cycle.run_to(Phase::young_relocation_started);
        holders.lengthen_lists(3);
        collect_young_at(Phase::old_marking_started);
        holders.lengthen_lists(5);
        collect_young_at(Phase::old_marking_drained);
        cycle.run_to(Phase::old_relocation_selected);
        holders.lengthen_lists(7);
        const std::vector<Address> before = holders.addresses();
        collect_young_at(Phase::old_relocation_started);
        holders.lengthen_lists(11);
        heap.collect_young(Stacks::ignore);
        cycle.finish();

        for (std::size_t index = 0; index < Holders::count; ++index) {
            ASSERT_NE(address_of(holders.at(index)), before[index]) << index;
        }
        holders.expect_lists_to_survive(heap);
    }
}

TEST_P(HeldRelocation, WithNoFreeRegionObjectsSlideWithinTheirOwn) {
    for (const Generation& generation : {young_generation, old_generation}) {
        SCOPED_TRACE(generation.is_old() ? "old cycle" : "young cycle");
        Heap heap{flags(small_regions) + " -XX:ZFragmentationLimit=0"};
        detail::Regions& regions = internals(heap).memory.regions;
        const auto region_of = [&](Address address) {
            return regions.index_of(detail::address_of(pointer_to(address)));
        };
        Holders holders{heap, generation};
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.selected);
        holders.lengthen_lists(3);
        const std::vector<Address> before = holders.addresses();

        // Behind the collector's back, since the program cannot take the last few.
        std::vector<std::size_t> withheld;
        while (const detail::Region* region = regions.take(detail::RegionKind::fixed, ~0U)) {
            withheld.push_back(regions.index_of(region->span.start));
        }
        cycle.finish();
        for (const std::size_t region : withheld) {
            regions.free(region);
        }

        std::size_t slid = 0;
        for (std::size_t index = 0; index < Holders::count; ++index) {
            const Address now = address_of(holders.at(index));
            slid += now != before[index] && region_of(now) == region_of(before[index]) ? 1 : 0;
        }
        EXPECT_GT(slid, 0U);
        heap.verify();
        holders.expect_lists_to_survive(heap);
    }
}

} // namespace
} // namespace tenure::test
