#include "support.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <span>

namespace tenure::test {
namespace {

class Mapping {
public:
    explicit Mapping(std::size_t size)
        : bytes{static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
                size} {}
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() { munmap(bytes.data(), bytes.size()); }

    const std::span<char> bytes;
};

/// Holds leaves on a stack of its own, and calls `then` there. One exists at a time.
class Fiber {
public:
    Fiber(std::span<char> stack, Watch& watch, std::function<void()> then)
        : watch_{watch}, then_{std::move(then)} {
        current_ = this;
        getcontext(&inside_);
        inside_.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
        inside_.uc_link = &outside_;
        makecontext(&inside_, run, 0);
    }

    void resume() { swapcontext(&outside_, &inside_); }
    static void yield() { swapcontext(&current_->inside_, &current_->outside_); }

private:
    static void run() {
        void* leaves[many];
        current_->watch_.fill_with_leaves(leaves, many);
        current_->then_();
        GC_reachable_here(&leaves[0]);
    }

    static inline Fiber* current_;
    Watch& watch_;
    std::function<void()> then_;
    ucontext_t inside_{};
    ucontext_t outside_{};
};

/// Runs a fiber as Crystal does, with the stack bottom changed at each switch by `set_bottom`.
void run_with_moving_bottom(const std::function<void(void*)>& set_bottom) {
    GC_stack_base own{};
    ASSERT_NE(GC_get_my_stackbottom(&own), nullptr);
    const Mapping stack{megabyte};
    char* const end = stack.bytes.data() + stack.bytes.size();
    Watch watch;
    Fiber fiber{stack.bytes, watch, [&] { EXPECT_TRUE(watch.all_stay()); }};
    set_bottom(end);
    fiber.resume();
    set_bottom(own.mem_base);
    EXPECT_TRUE(watch.nearly_all_go());
}

void set_bottom_by_call(void* bottom) {
    const GC_stack_base base{bottom};
    with_alloc_lock([&] { GC_set_stackbottom(nullptr, &base); });
    GC_stack_base stored{};
    GC_get_my_stackbottom(&stored);
    EXPECT_EQ(stored.mem_base, bottom);
}

TEST(Fibers, TheStackBottomFollowsThem) {
    run_with_moving_bottom(set_bottom_by_call);
    const GcThread thread{[] { run_with_moving_bottom(set_bottom_by_call); }};
}

TEST(Fibers, TheMainThreadsBottomIsAVariable) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    run_with_moving_bottom([](void* bottom) { GC_stackbottom = static_cast<char*>(bottom); });
#pragma GCC diagnostic pop
}

TEST(Fibers, ASleepingOneIsKeptAsARootSegment) {
    const Mapping stack{megabyte};
    char* const end = stack.bytes.data() + stack.bytes.size();
    GC_add_roots(stack.bytes.data(), end);
    Watch watch;
    Fiber fiber{stack.bytes, watch, Fiber::yield};
    GC_disable(); // Boehm would scan from the fiber's stack to the thread's, across the gap
    fiber.resume();
    GC_enable();
    EXPECT_TRUE(watch.all_stay());
    fiber.resume();
    GC_remove_roots(stack.bytes.data(), end);
    EXPECT_TRUE(watch.nearly_all_go());
}

// As in Nix. The two stacks adjoin, since only then does Boehm survive it.
TEST(Fibers, BothStacksCountWhenTheBottomIsLeftAlone) {
    const Mapping stacks{3 * megabyte};
    const std::span<char> of_fiber = stacks.bytes.first(megabyte);
    const std::span<char> of_thread = stacks.bytes.subspan(megabyte);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, of_thread.data(), of_thread.size());
    GC_add_roots(of_fiber.data(), of_thread.data());
    const auto body = [&] {
        Watch watch;
        void* leaves[many];
        watch.fill_with_leaves(leaves, many);
        Fiber fiber{of_fiber, watch, [&] {
                        EXPECT_TRUE(watch.all_stay());
                        const GcThread other{[&] { EXPECT_TRUE(watch.all_stay()); }};
                    }};
        fiber.resume();
        GC_reachable_here(&leaves[0]);
    };
    { const GcThread thread{body, &attributes}; }
    GC_remove_roots(of_fiber.data(), of_thread.data());
    pthread_attr_destroy(&attributes);
}

} // namespace
} // namespace tenure::test
