// Biased locking across fork(), and where the system refuses what it needs.
#include "host/hosts.hpp"
#include "monitors/lock_owner.hpp"
#include "support/lock_states.hpp"

#include <latch>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace tenure::test {
namespace {

TENURE_SUITE(HostedBiases);

constexpr const char* biased_host = "-Xmx16m -XX:+UseBiasedLocking";

TEST_P(HostedBiases, AChildRevokesThoseOfThreadsThatItLacksAndKeepsItsOwn) {
    Heap heap{flags(biased_host)};
    Node* const idle = make<Node>();
    Node* const held = make<Node>();
    Node* const own = make<Node>();
    std::latch biased{1};
    std::latch done{1};
    const std::jthread owner = attached_thread(heap, [&] {
        locked_once(idle);
        const Synchronized lock{held};
        biased.count_down();
        done.wait();
    });
    biased.wait();
    std::optional<Synchronized> lock{own};
    const Child child{[&] {
        EXPECT_EQ(bias_of(locked_once(idle)), 0U);
        static_cast<void>(identity_hash(held));
        EXPECT_EQ(lock_state(held), LockState::thin);
        lock.reset();
        lock.emplace(own);
        EXPECT_NE(bias_of(own), 0U);
        const Rival rival{heap, own};
        EXPECT_FALSE(rival.has_entered());
        lock.reset();
        return true;
    }};
    EXPECT_EQ(child.status(), 0);
    done.count_down();
}

// A thread that is not attached may hash an object, and a fork does not wait for it.
TEST_P(HostedBiases, AChildIsNotHeldUpByARevocationThatWasUnderWay) {
    const Heap heap{flags(biased_host)};
    Node* const node = locked_once(make<Node>());
    detail::LockOwner& owner = *detail::LockOwner::own();
    { const Blocking closes_the_inline_path; }
    std::latch guarded{1};
    std::latch done{1};
    const std::jthread revoker{[&] {
        const detail::Uninterrupted scope;
        const detail::LockOwner::Guard guard{owner};
        guarded.count_down();
        done.wait();
    }};
    guarded.wait();
    EXPECT_EQ(Child{[&] { return bias_of(locked_once(node)) != 0; }}.status(), 0);
    done.count_down();
}

/// As a container's filter would, for this thread and those that it starts.
bool refuse_membarrier() {
    sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{std::size(steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

TEST_P(HostedBiases, NeedMembarrier) {
    if (Child{refuse_membarrier}.status() != 0) {
        GTEST_SKIP() << "this system has no filters for system calls";
    }
    const auto refuse_from_the_start = [] {
        refuse_membarrier();
        const Heap heap{flags(biased_host)};
        std::_Exit(bias_of(locked_once(make<Node>())) == 0 ? 0 : 1);
    };
    EXPECT_EXIT(refuse_from_the_start(), testing::ExitedWithCode(0), "UseBiasedLocking is ignored");

    const auto refuse_later = [] {
        Heap heap{flags(biased_host)};
        Node* const node = locked_once(make<Node>());
        refuse_membarrier();
        const Rival rival{heap, node};
    };
    EXPECT_DEATH(refuse_later(), "has begun to refuse membarrier");
}

} // namespace
} // namespace tenure::test
