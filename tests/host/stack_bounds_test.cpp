#include "host/hosts.hpp"
#include "support/sanitizers.hpp"

#include <climits>
#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

namespace tenure::test {
namespace {

TENURE_SUITE(StackBounds);

constexpr const char* poisons_the_dead = "-Xmx16m -XX:GCStressInterval=1000000";
constexpr std::size_t nested_stack_bytes = 256 * kb;

/// A collection from another thread, while this one is on a stack where it never uses the heap.
struct Excursion {
    /// Stays until the collection has ended, or until the thread has declined many signals.
    static void stay() {
        arrived = true;
        const timespec nap{0, 1'000'000};
        for (int interruptions = 0; !collected && interruptions < 20;) {
            interruptions += nanosleep(&nap, nullptr) != 0 ? 1 : 0;
        }
    }

    /// Whether objects that only the frame beneath the nested stack holds survive `leave`.
    __attribute__((noinline)) static bool keeps_deeper_frames(Heap& heap, void (*leave)()) {
        arrived = false;
        collected = false;
        const std::jthread collector{[&heap] {
            EXPECT_TRUE(eventually([] { return arrived.load(); }));
            heap.collect();
            collected = true;
        }};
        const Node* volatile in_frame = out_of_line([] { return make_list(3); });
        const Node* const in_register = out_of_line([] { return make_list(4); });
        scrub_stack();
        opaque(leave)();
        while (!collected) {
            std::this_thread::sleep_for(100us);
        }
        make_garbage(mb);
        return is_list(in_frame, 3) && is_list(in_register, 4);
    }

    static inline std::atomic<bool> arrived;
    static inline std::atomic<bool> collected;
};

[[maybe_unused]] void expect_handler_to_hide_nothing(Heap& heap, void* memory, int stack_flags) {
    stack_t stack{};
    stack.ss_sp = memory;
    stack.ss_flags = stack_flags;
    stack.ss_size = nested_stack_bytes;
    stack_t old_stack{};
    if (sigaltstack(&stack, &old_stack) != 0) {
        EXPECT_NE(stack_flags, 0); // an emulator knows no flags
        return;
    }
    struct sigaction action {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int /*number*/) { Excursion::stay(); };
    struct sigaction old_action {};
    sigaction(SIGUSR1, &action, &old_action);
    EXPECT_TRUE(Excursion::keeps_deeper_frames(heap, [] { EXPECT_EQ(std::raise(SIGUSR1), 0); }));
    sigaction(SIGUSR1, &old_action, nullptr);
    sigaltstack(&old_stack, nullptr);
}

// ThreadSanitizer holds the stop signal back while a handler runs.
#if !defined(TENURE_TEST_TSAN)
TEST_P(StackBounds, AnAlternateStackInALocalArrayHidesNoFrames) {
    constexpr int autodisarm = INT_MIN;
    for (const int stack_flags : {0, autodisarm}) {
        Heap heap{flags(poisons_the_dead)};
        out_of_line([&] {
            std::array<char, nested_stack_bytes> local{};
            expect_handler_to_hide_nothing(heap, local.data(), stack_flags);
            explicit_bzero(local.data(), local.size());
        });
    }
}
#endif

// The sanitizers must be told of each switch, and musl has no makecontext().
#if defined(__GLIBC__) && !defined(TENURE_TEST_TSAN) && !defined(TENURE_TEST_ASAN)
TEST_P(StackBounds, AContextInALocalArrayHidesNoFrames) {
    static ucontext_t outside;
    static ucontext_t inside;
    Heap heap{flags(poisons_the_dead)};
    std::array<char, nested_stack_bytes> local{};
    getcontext(&inside);
    inside.uc_stack.ss_sp = local.data();
    inside.uc_stack.ss_size = local.size();
    inside.uc_link = &outside;
    makecontext(&inside, Excursion::stay, 0);
    EXPECT_TRUE(Excursion::keeps_deeper_frames(heap, [] { swapcontext(&outside, &inside); }));
    explicit_bzero(local.data(), local.size());
    scrub_stack();
}

TEST_P(StackBounds, WaitingOnAContextInALocalArrayWritesNothingBeneathIt) {
    static ucontext_t outside;
    static ucontext_t inside;
    Heap heap{flags(poisons_the_dead)};
    constexpr std::size_t stack_bytes = 12 * kb;
    std::array<char, 32 * kb> local{};
    const std::span beneath = std::span{local}.first(local.size() - stack_bytes);
    std::ranges::fill(beneath, 'x');
    getcontext(&inside);
    inside.uc_stack.ss_sp = local.data() + beneath.size();
    inside.uc_stack.ss_size = stack_bytes;
    inside.uc_link = &outside;
    static Heap* collected = nullptr;
    collected = &heap;
    heap.collect_young(); // binds the symbols that it needs, which takes much stack
    makecontext(
        &inside, [] { collected->collect_young(); }, 0);
    swapcontext(&outside, &inside);
    EXPECT_EQ(std::ranges::count(beneath, 'x'), beneath.size());
    explicit_bzero(local.data(), local.size());
    scrub_stack();
}
#endif

bool set_stack_limit(rlim_t bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = bytes;
    return setrlimit(RLIMIT_STACK, &limit) == 0;
}

__attribute__((noinline)) bool collects_at_depth(Heap& heap, std::size_t bytes) {
    std::array<char, 16 * kb> frame;
    opaque(frame.data())[0] = 1;
    if (bytes > frame.size()) {
        return collects_at_depth(heap, bytes - frame.size()) && opaque(frame.data())[0] == 1;
    }
    const Ref<Node> list = make_list(5);
    heap.collect();
    attached_thread(heap, [&] { churn(heap); }).join();
    return is_list(list, 5);
}

// These need a process whose main thread has not attached yet. A death test starts one.

TEST_P(StackBounds, TheLimitMayBeRaisedAfterTheHeapIsMade) {
    const auto run = [] {
        set_stack_limit(mb);
        Heap heap{flags("-Xmx16m -Xcheck:refs")};
        _exit(set_stack_limit(8 * mb) && collects_at_depth(heap, 4 * mb) ? 0 : 1);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

#if !defined(TENURE_TEST_TSAN)
TEST_P(StackBounds, MemoryWithinTheLimitIsNotTakenForStack) {
    const auto run = [] {
        Heap heap{flags(poisons_the_dead)};
        // Without a limit, that is where malloc's memory comes to lie.
        const auto near = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - 6 * mb;
        void* const memory = mmap(reinterpret_cast<void*>(near / mb * mb), nested_stack_bytes,
                                  PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        expect_handler_to_hide_nothing(heap, memory, INT_MIN);
        expect_handler_to_hide_nothing(heap, memory, 0);
        _exit(testing::Test::HasFailure() ? 1 : 0);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}
#endif

} // namespace
} // namespace tenure::test
