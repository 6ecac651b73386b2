#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "threads/pin_table.hpp"

#include <memory>

namespace tenure::test {
namespace {

std::size_t pin_entries_for(const void* pointer) {
    std::size_t count = 0;
    detail::PinTable::of_process().gather([&](std::span<const detail::Address> words) {
        count += static_cast<std::size_t>(std::ranges::count(words, detail::address_of(pointer)));
    });
    return count;
}

TEST(PinGathering, APinThatEndsAfterTheStacksWereAskedForIsStillSeen) {
    const int target = 0;
    auto pin = std::make_unique<Pin>(&target);
    detail::PinTable::of_process().begin_gathering();
    pin.reset();
    pin = std::make_unique<Pin>(&pin);
    EXPECT_EQ(pin_entries_for(&target), 1);
    detail::PinTable::of_process().end_gathering();
    EXPECT_EQ(pin_entries_for(&target), 0);
}

TEST(PinGathering, APinOnAScannedStackTakesNoEntry) {
    const Heap heap{"-Xmx16m"};
    const Node* const node = make<Node>();
    const Pin first{node};
    const Pin second{node};
    EXPECT_EQ(pin_entries_for(node), 0);
    const Blocking blocking;
    const Pin third{node};
    EXPECT_EQ(pin_entries_for(node), 1);
}

} // namespace
} // namespace tenure::test
