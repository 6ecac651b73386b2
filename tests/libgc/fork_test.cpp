#include "support.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

namespace tenure::test {
namespace {

/// Replaces the leaves in old memory while garbage sets off collections, so that a child which
/// has lost track of its writes loses objects.
void expect_a_working_collector(const Watch& inherited) {
    Watch watch;
    Roots holder{1};
    holder[0] = new_words(many);
    EXPECT_TRUE(inherited.all_stay());
    for (std::size_t index = 0; index < many; ++index) {
        static_cast<void**>(holder[0])[index] = watch.leaf();
        make_garbage(10'000);
    }
    EXPECT_TRUE(watch.all_stay());
    std::fill_n(static_cast<void**>(holder[0]), many, nullptr);
    EXPECT_TRUE(watch.nearly_all_go());
}

void expect_child_to_pass(const std::function<pid_t()>& split, const std::function<void()>& child) {
    std::fflush(stdout);
    const pid_t process = split();
    ASSERT_GE(process, 0);
    if (process == 0) {
        alarm(120); // a deadlocked child would outlive the test
        child();
        std::fflush(stdout);
        _exit(testing::Test::HasFailure() ? 1 : 0);
    }
    int status = 0;
    while (waitpid(process, &status, 0) < 0) {
        ASSERT_EQ(errno, EINTR);
    }
    EXPECT_EQ(status, 0);
}

void expect_both_sides_to_work(const std::function<pid_t()>& split) {
    Watch watch;
    Roots leaves;
    watch.fill_with_leaves(leaves.begin(), many);
    expect_child_to_pass(split, [&] { expect_a_working_collector(watch); });
    expect_a_working_collector(watch);
}

TEST(Fork, BothSidesGoOnCollecting) { expect_both_sides_to_work(fork); }

TEST(Fork, FromAnotherThread) {
    const GcThread thread{[] { expect_both_sides_to_work(fork); }};
}

TEST(Fork, InsideABlockingCall) {
    expect_both_sides_to_work([] {
        pid_t process = -1;
        const GC_fn_type split = [](void* result) {
            *static_cast<pid_t*>(result) = fork();
            return result;
        };
        GC_do_blocking(split, &process);
        return process;
    });
}

TEST(Fork, WithTheHandlersCalledByHand) {
    if (!in_own_process()) {
        return;
    }
    GC_set_handle_fork(-1);
    GC_INIT();
    GC_start_mark_threads();
    expect_both_sides_to_work([] {
        GC_atfork_prepare();
        const pid_t process = fork();
        (process == 0 ? GC_atfork_child : GC_atfork_parent)();
        return process;
    });
}

TEST(Fork, TheChildMayStartThreadsAndForkAgain) {
    expect_child_to_pass(fork, [] {
        GC_start_mark_threads();
        const GcThread thread{[] { expect_both_sides_to_work(fork); }};
    });
}

TEST(Fork, WhileAnotherThreadAllocates) {
    Watch watch;
    Roots leaves;
    watch.fill_with_leaves(leaves.begin(), many);
    std::atomic<bool> done{false};
    const GcThread allocator{[&] {
        while (!done) {
            make_garbage(10'000);
        }
    }};
    for (int round = 0; round < 10; ++round) {
        expect_child_to_pass(fork, [&] {
            make_garbage(megabyte); // before any explicit collection can set things right
            EXPECT_TRUE(watch.all_stay());
        });
    }
    done = true;
}

} // namespace
} // namespace tenure::test
