#include "concurrent/generations.hpp"
#include "threads/assists.hpp"

#include <latch>

// Threads that would outrun a young cycle work on it.

namespace tenure::test {
namespace {

using detail::Assists;
using detail::Clock;

TENURE_CONCURRENT_SUITE(Assisted);

TEST(Assists, AreTakenOnlyDuringAnInvitationWhoseEndWaitsForThem) {
    Assists assists;
    EXPECT_FALSE(assists.help_until(Clock::now() + patience));
    EXPECT_TRUE(assists.has_offers());

    std::latch seated{Assists::seats};
    std::atomic<bool> is_ending{false};
    std::atomic<unsigned> finished_seats{0};
    std::vector<std::jthread> helpers;
    {
        const Assists::Invitation invitation{
            assists, [&](unsigned seat, const auto& /*time_is_up*/) {
                seated.count_down();
                EXPECT_TRUE(eventually([&] { return is_ending.load(); }));
                std::this_thread::sleep_for(std::chrono::milliseconds{5});
                finished_seats |= 1U << seat;
            }};
        while (helpers.size() < Assists::seats) {
            helpers.emplace_back([&] { EXPECT_TRUE(assists.help_until(Clock::now() + patience)); });
        }
        seated.wait();
        EXPECT_FALSE(assists.help_until(Clock::now() + patience)) << "every seat is taken";
        is_ending = true;
    }
    EXPECT_EQ(finished_seats, (1U << Assists::seats) - 1);
}

struct Tree {
    Ref<Tree> left{};
    Ref<Tree> right{};
    using Fields = tenure::Fields<Tree, &Tree::left, &Tree::right>;
};

Tree* make_tree(unsigned depth) {
    return depth == 0 ? make<Tree>() : make<Tree>(make_tree(depth - 1), make_tree(depth - 1));
}

std::size_t count_nodes(const Tree* tree) {
    return tree == nullptr ? 0 : 1 + count_nodes(tree->left) + count_nodes(tree->right);
}

TEST_P(Assisted, ThreadsThatBuildFasterThanACycleMarksHelpItAndLoseNothing) {
    std::atomic<std::uint64_t> assists{0};
    Heap heap{self_sizing("-Xmx256m -XX:GCTimeRatio=1")};
    heap.set_listener([&](const Event& event) {
        if (event.kind == Event::Kind::delays && event.name == "Allocation Assist") {
            assists += event.id;
        }
    });
    const auto build = [&] {
        constexpr unsigned depth = 16;
        EXPECT_TRUE(eventually([&] {
            const Root tree{make_tree(depth)};
            EXPECT_EQ(count_nodes(tree), (2U << depth) - 1);
            return assists >= 50;
        }));
    };
    {
        const std::jthread other = attached_thread(heap, build);
        build();
    }
    EXPECT_GT(heap.stats().total_pacing.count(), 0);
    heap.verify();
}

} // namespace
} // namespace tenure::test
