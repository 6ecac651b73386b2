// C4's promise: a thread that loses its processor anywhere in a checkpoint, a refill or a barrier
// delays the cycle, but the other threads keep allocating until memory runs out.
//
// The library calls __sanitizer_cov_trace_pc() from each basic block. One thread, the victim,
// freezes there, and another, the witness, must then get through a batch of the same kind of work.
#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <csignal>
#include <ctime>
#include <dlfcn.h>
#include <iostream>

namespace tenure::test {
namespace {

TENURE_SUITE_FOR(Frozen, only({Collector::c4}));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Frozen);

void nap() {
    const timespec time{0, 20'000};
    nanosleep(&time, nullptr);
}

/// What the victim and the witness tell each other. The victim may be in the signal handler.
struct Trial {
    /// Returns once the witness has done a batch, or is clearly waiting for this thread.
    void freeze_at(std::uintptr_t block) {
        const int saved_errno = errno;
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{20};
        for (const std::size_t number = ++freezes; batches < number; nap()) {
            if (std::chrono::steady_clock::now() > deadline) {
                blocking_block = block;
                break;
            }
        }
        errno = saved_errno;
    }

    std::atomic<std::size_t> freezes{0};
    std::atomic<std::size_t> batches{0};
    std::atomic<bool> has_room{true};
    std::atomic<std::uintptr_t> blocking_block{0};
    /// Says whether to freeze, given how often the victim has now been in the block.
    bool (*chooses)(std::uint32_t visit) = nullptr;
    std::vector<std::uint32_t> visits = std::vector<std::uint32_t>(1 << 20);
};

constinit thread_local Trial* victims_trial = nullptr;

struct Bucket {
    AtomicRef<Node> list;
    using Fields = tenure::Fields<Bucket, &Bucket::list>;
};

/// Refills each kind of buffer, and meets each barrier on objects that both threads use.
void work(const Root<Array<Bucket>>& shared, std::size_t round, std::size_t bytes) {
    make_garbage(bytes);
    for (std::size_t i = 0; i < 8; ++i) {
        AtomicRef<Node>& list = (*shared)[(round * 8 + i) * 37 % shared->size()].list;
        ASSERT_TRUE(is_list(list.load(), 3));
        if (i % 4 == 0) {
            list.store(make_list(3));
        }
    }
    make_pinned<std::array<char, 3000>>();
    const Root<Node> root = make<Node>();
    ASSERT_EQ(make<Weak<Node>>(root.get())->get(), root.get());
}

/// Runs the victim until `cycles` collections have ended, and returns how often it froze.
std::size_t freeze_and_watch(const std::string& flags, Trial& trial, int cycles,
                             std::size_t batch_bytes) {
    Heap heap{flags};
    const Root<Array<Bucket>> shared = make_array<Bucket>(2000);
    for (Bucket& bucket : *shared) {
        bucket.list.store(make_list(3, 200));
    }
    work(shared, 0, kb);

    std::atomic<bool> collecting{true};
    std::atomic<bool> victim_works{true};
    const std::jthread victim = attached_thread(heap, [&] {
        work(shared, 0, kb);
        victims_trial = &trial;
        for (std::size_t round = 0; collecting; ++round) {
            work(shared, round, 4 * kb);
            if (round % 64 == 0) {
                nap(); // so that some checkpoints run in the handler
            }
        }
        victims_trial = nullptr;
        victim_works = false;
    });
    const std::jthread collector{[&] {
        for (int cycle = 0; cycle < cycles && trial.blocking_block == 0; ++cycle) {
            cycle % 3 == 2 ? heap.collect() : heap.collect_young();
        }
        collecting = false;
    }};

    // The witness answers late, so that its checkpoint often comes while the victim is in its own.
    sigset_t stop_signal;
    sigemptyset(&stop_signal);
    sigaddset(&stop_signal, SIGURG);
    pthread_sigmask(SIG_BLOCK, &stop_signal, nullptr);
    for (std::size_t idle = 0; victim_works; nap()) {
        if (const std::size_t number = trial.freezes; trial.batches < number) {
            work(shared, number, batch_bytes);
            trial.batches = number;
        } else if (++idle % 8 == 0) {
            safepoint();
        }
        const Stats stats = heap.stats();
        trial.has_room = stats.used_bytes < stats.max_bytes / 4;
    }
    pthread_sigmask(SIG_UNBLOCK, &stop_signal, nullptr);

    Dl_info module{};
    dladdr(reinterpret_cast<void*>(trial.blocking_block.load()), &module);
    EXPECT_EQ(trial.blocking_block, 0U)
        << "the witness waited for the victim; see addr2line -Cfie " << module.dli_fname << ' '
        << std::hex << trial.blocking_block - reinterpret_cast<std::uintptr_t>(module.dli_fbase);
    return trial.freezes;
}

TEST_P(Frozen, InEachBasicBlockAThreadHoldsUpNoOther) {
    Trial trial;
    // Several visits to each block, so that they meet different phases of a cycle.
    trial.chooses = [](std::uint32_t visit) { return visit == 1 || visit == 5 || visit == 50; };
    const std::size_t freezes = freeze_and_watch(flags("-Xmx512m"), trial, 30, 300 * kb);
    std::cout << freezes << " freezes in "
              << std::ranges::count_if(trial.visits, [](auto visits) { return visits != 0; })
              << " blocks\n";
    EXPECT_GT(freezes, 1000U) << "the library was built without TENURE_SOAK";
}

TEST_P(Frozen, WhileOneHoldsUpTheCycleTheOthersCanUseMostOfTheHeap) {
    static std::atomic<bool> has_frozen;
    has_frozen = false;
    Trial trial;
    trial.chooses = [](std::uint32_t /*visit*/) {
        const bool is_wanted =
            detail::read_field(detail::thread_block.load_bad) == detail::tripped_mask;
        // Only while it is busy does the thread decline the signal, and so hold up the cycle.
        return is_wanted && detail::read_field(detail::thread_block.busy) &&
               !has_frozen.exchange(true);
    };
    EXPECT_EQ(freeze_and_watch(flags("-Xmx64m"), trial, 30, 40 * mb), 1U);
}

} // namespace

extern "C" void __sanitizer_cov_trace_pc() {
    // Cleared meanwhile, since the signal handler may interrupt this.
    if (Trial* const trial = std::exchange(victims_trial, nullptr)) {
        const auto block = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
        if (trial->has_room && trial->blocking_block == 0 &&
            trial->chooses(++trial->visits[block / 4 % trial->visits.size()])) {
            trial->freeze_at(block);
        }
        victims_trial = trial;
    }
}

} // namespace tenure::test
