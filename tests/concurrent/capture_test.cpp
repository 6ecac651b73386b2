#include "generations.hpp"

namespace tenure::test {
namespace {

TENURE_CONCURRENT_SUITE(PendingCaptures);

TEST_P(PendingCaptures, KeepTheirObjectsInPlaceThroughARelocationThatWasAlreadyChosen) {
    for_each_generation(flags(small_regions), [](Heap& heap, const Generation& generation) {
        struct Holder {
            Function<const Node*()> get;
        };
        const Root list = make_sparse_list(heap, generation, 20'000);
        const std::vector<Address> before = addresses_in(list);
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.selected);
        const Root holder = out_of_line([&] {
            const Node* const node = static_cast<const Node*>(pointer_to(before[10'000]));
            return Root{make<Holder>([node] { return node; })};
        });
        cycle.finish();
        EXPECT_GT(count_moved(list, before), 0U);
        EXPECT_EQ(addresses_in(list)[10'000], address_of(holder->get()));
    });
}

} // namespace
} // namespace tenure::test
