// Write tracking can be missing, taken away or left behind by a fork. None of that loses a store.
#include "held_marking.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

namespace tenure::test {
namespace {

bool log_has(const std::string& text) { return log_so_far().find(text) != std::string::npos; }

/// The descriptor whose link in /proc has this in it, or -1.
int descriptor_named(const std::string& name) {
    for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd"}) {
        if (std::filesystem::read_symlink(entry).string().find(name) != std::string::npos) {
            return std::stoi(entry.path().filename());
        }
    }
    return -1;
}

/// As a container's filter would, for this process alone.
void refuse_system_call(unsigned number) {
    sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{std::size(steps), steps};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

/// Stores behind a marker's back, on both sides of `disturb`, and expects nothing to be lost.
void expect_stores_to_survive(const std::function<void()>& disturb) {
    Roots roots;
    Watch watch;
    void** const holder = new_holder(roots);
    HeldMarking marking;
    watch.fill_with_leaves(holder, many / 2);
    disturb();
    watch.fill_with_leaves(holder + many / 2, many / 2);
    marking.finish();
    EXPECT_EQ(watch.alive(), many);
}

class DropInTracking : public testing::Test {
protected:
    void SetUp() override {
        if (!is_own_process() && !can_mark_concurrently()) {
            GTEST_SKIP() << "the kernel cannot track writes";
        }
    }

    static void expect_loss_to_be_noticed(const std::function<void()>& lose) {
        if (!in_own_process()) {
            return;
        }
        start_with("");
        ASSERT_TRUE(can_mark_concurrently());
        expect_stores_to_survive(lose);
        EXPECT_TRUE(log_has("Write tracking was lost")) << log_so_far();
    }

    static void expect_child_to_track_its_own(pid_t (*fork_process)()) {
        if (!in_own_process()) {
            return;
        }
        start_with("");
        ASSERT_TRUE(can_mark_concurrently());
        pid_t child = -1;
        expect_stores_to_survive([&] { child = fork_process(); });
        expect_stores_to_survive([] {});
        EXPECT_FALSE(log_has("Write tracking was lost")) << log_so_far();
        if (child == 0) {
            _exit(HasFailure() ? 1 : 0);
        }
        int status = -1;
        EXPECT_EQ(waitpid(child, &status, 0), child);
        EXPECT_EQ(status, 0);
    }
};

TEST_F(DropInTracking, ClosingTheUserfaultfdIsNoticedAndMended) {
    expect_loss_to_be_noticed([] { ASSERT_EQ(close(descriptor_named("userfaultfd")), 0); });
    if (is_own_process()) {
        expect_stores_to_survive([] {});
        EXPECT_GE(descriptor_named("userfaultfd"), 0);
    }
}

TEST_F(DropInTracking, ClosingThePageMapIsNoticed) {
    expect_loss_to_be_noticed([] { ASSERT_EQ(close(descriptor_named("pagemap")), 0); });
}

TEST_F(DropInTracking, AFileThatTakesADescriptorsNumberIsLeftAlone) {
    int number = -1;
    expect_loss_to_be_noticed([&] {
        number = descriptor_named("pagemap");
        ASSERT_EQ(dup2(open("/dev/null", O_RDONLY), number), number);
    });
    if (is_own_process()) {
        expect_stores_to_survive([] {});
        EXPECT_EQ(std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(number)),
                  "/dev/null");
    }
}

TEST_F(DropInTracking, AFilterThatComesDuringAMarkingIsNoticed) {
    expect_loss_to_be_noticed([] { refuse_system_call(SYS_ioctl); });
}

TEST_F(DropInTracking, AForkedChildTracksItsOwnWrites) { expect_child_to_track_its_own(fork); }

TEST_F(DropInTracking, SoDoesOneWhoseForkRanNoHandlers) {
    expect_child_to_track_its_own(
        [] { return static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)); });
}

TEST(DropInWithoutTracking, MarksInPausesAndSaysWhy) {
    if (!in_own_process()) {
        return;
    }
    refuse_system_call(SYS_userfaultfd);
    start_with("");
    Roots roots;
    Watch watch;
    watch.fill_with_leaves(new_holder(roots), many);
    make_garbage(40 * megabyte);
    EXPECT_EQ(watch.alive(), many);
    EXPECT_TRUE(log_has("Marking in pauses: no write tracking (userfaultfd: Operation not"));
    EXPECT_TRUE(log_has("Pause Full (Allocation Failure)"));
    EXPECT_FALSE(log_has("Concurrent Mark\n")) << log_so_far();
}

} // namespace
} // namespace tenure::test
