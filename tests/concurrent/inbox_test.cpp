// Barriers fill the marker's inbox, so whatever one addition costs, a program's thread pays.
#include "tracing/inbox.hpp"

#include <gtest/gtest.h>

#include <array>
#include <sys/resource.h>

namespace tenure::detail {
namespace {

long page_faults() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
}

TEST(Inbox, NoAdditionCopiesWhatWasAddedBefore) {
    // The inbox never reads the heap, so none need be there.
    constexpr std::size_t heap_bytes = 2048 * mib;
    constexpr Span heap{heap_bytes, 2 * heap_bytes};
    Inbox inbox{heap, heap_bytes};

    // Half go to a list, and half to a set. A copy of either would touch thousands of new pages.
    constexpr std::size_t count = heap_bytes / 512;
    long most_faults = 0;
    std::array<Address, 256> batch{};
    for (Address next = heap.start; next != heap.end;) {
        for (Address& object : batch) {
            object = std::exchange(next, next + heap_bytes / count);
        }
        const long before = page_faults();
        inbox.add(batch);
        most_faults = std::max(most_faults, page_faults() - before);
    }
    EXPECT_LT(most_faults, 700);

    MappedVector<Address> taken;
    while (!inbox.empty()) {
        inbox.move_to(taken);
    }
    EXPECT_EQ(taken.size(), count);
}

} // namespace
} // namespace tenure::detail
