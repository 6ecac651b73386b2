#include "support/collector_test.hpp"
#include "support/lock_states.hpp"
#include "support/objects.hpp"

#include <deque>
#include <mutex>
#include <ucontext.h>

namespace tenure::test {
namespace {

TENURE_SUITE(Fibers);

/// A function on a stack of its own, which any attached thread may resume.
class Task {
public:
    explicit Task(std::function<void(Task&)> body) : body_{std::move(body)} {
        getcontext(&context_);
        context_.uc_stack = {.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
        const auto self = reinterpret_cast<std::uintptr_t>(this);
        makecontext(&context_, reinterpret_cast<void (*)()>(start), 2,
                    static_cast<unsigned>(self >> 32), static_cast<unsigned>(self));
    }

    /// Returns false once the function has.
    bool resume() {
        Fiber::switch_to(&fiber_);
        swapcontext(&resumer_, &context_);
        return !done_;
    }

    void yield() {
        Fiber::switch_to(nullptr);
        swapcontext(&context_, &resumer_);
    }

private:
    static void start(unsigned high, unsigned low) {
        Task& task = *reinterpret_cast<Task*>(std::uintptr_t{high} << 32 | low);
        task.body_(task);
        task.done_ = true;
        task.yield();
    }

    std::function<void(Task&)> body_;
    std::vector<char> stack_ = std::vector<char>(96 * kb);
    Fiber fiber_{stack_.data(), stack_.size()};
    ucontext_t context_{};
    ucontext_t resumer_{};
    bool done_ = false;
};

TEST_P(Fibers, OneThatChangesThreadsLocksAsTheThreadThatItIsOn) {
    Heap heap{flags("-Xmx8m -XX:+UseBiasedLocking")};
    Task task{[](Task& self) {
        Node* const node = locked_once(make<Node>());
        const std::uint64_t first_key = bias_of(node);
        EXPECT_NE(first_key, 0U);
        self.yield();
        EXPECT_EQ(bias_of(locked_once(node)), 0U);
        EXPECT_THAT(bias_of(locked_once(make<Node>())),
                    testing::Not(testing::AnyOf(0U, first_key)));
    }};
    EXPECT_TRUE(task.resume());
    attached_thread(heap, [&] { EXPECT_FALSE(task.resume()); }).join();
}

TEST_P(Fibers, AThousandHoldTheOnlyPointersAndMoveBetweenThreads) {
    Heap heap{flags("-Xmx8m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1")};
    std::atomic<int> whole{0};
    std::deque<Task> tasks;
    std::deque<Task*> ready;
    for (int i = 0; i < 1000; ++i) {
        ready.push_back(&tasks.emplace_back([&whole](Task& self) {
            Node* list = make_list(5);
            for (long length = 6; length <= 25; ++length) {
                self.yield();
                make_garbage(kb);
                list = make<Node>(length, list);
            }
            whole += is_list(list, 25) ? 1 : 0;
        }));
    }
    std::mutex mutex;
    const auto next_after = [&](Task* task) {
        const std::lock_guard lock{mutex};
        if (task != nullptr) {
            ready.push_back(task);
        }
        task = ready.empty() ? nullptr : ready.front();
        if (task != nullptr) {
            ready.pop_front();
        }
        return task;
    };
    const auto work = [&] {
        const Node* const own = make_list(10);
        int turns = 0;
        for (Task* task = next_after(nullptr); task != nullptr;) {
            task = next_after(task->resume() ? task : nullptr);
            if (++turns % 1000 == 0) {
                heap.collect();
            }
        }
        EXPECT_TRUE(is_list(own, 10));
    };
    {
        const std::array threads{attached_thread(heap, work), attached_thread(heap, work),
                                 attached_thread(heap, work)};
    }
    EXPECT_EQ(whole, 1000);
    heap.verify();
}

TEST_P(Fibers, AScopeFreesItsObjectsUnlessAnotherFiberRunsMeanwhile) {
    Heap heap{flags()};
    Node* from_fiber = nullptr;
    Task task{[&](Task& self) {
        scoped([] { make_list(100); });
        EXPECT_EQ(heap.stats().scope_freed_bytes, 100 * node_bytes);
        scoped([&] {
            from_fiber = make_list(3);
            self.yield();
        });
    }};
    task.resume();
    const Node* const between = make_list(4);
    task.resume();
    make_garbage(kb);
    EXPECT_TRUE(is_list(from_fiber, 3) && is_list(between, 4));
    heap.verify();
}

TEST_P(Fibers, ASleepingOneKeepsItsObjectsUntilItIsDestroyed) {
    Heap heap{flags()};
    Root<Weak<Node>> weak;
    std::optional<Task> task{[&](Task& self) {
        Node* const node = make<Node>();
        weak = make<Weak<Node>>(node);
        self.yield();
        opaque(node);
    }};
    task->resume();
    heap.collect(Stacks::ignore);
    EXPECT_NE(weak->get(), nullptr);
    task.reset();
    heap.collect(Stacks::ignore);
    EXPECT_EQ(weak->get(), nullptr);
}

/// Is born old, and sleeps between the two stores of its constructor.
struct Interrupted {
    explicit Interrupted(Task& task) : first{make_list(3)}, second{(task.yield(), make_list(4))} {}
    Ref<Node> first, second;
    using Fields = tenure::Fields<Interrupted, &Interrupted::first, &Interrupted::second>;
};

TEST_P(Fibers, OneMaySleepInAConstructorAndCollectOnItsOwnStack) {
    Heap heap{flags("-Xmx16m -XX:+VerifyAfterGC")};
    Task task{[&](Task& self) {
        const Interrupted* const object = make_pinned<Interrupted>(self);
        churn(heap);
        EXPECT_TRUE(is_list(object->first, 3) && is_list(object->second, 4));
    }};
    const Node* const own = make_list(10);
    EXPECT_TRUE(task.resume());
    churn(heap);
    EXPECT_FALSE(task.resume());
    EXPECT_TRUE(is_list(own, 10));
}

TEST_P(Fibers, MistakesAreRefused) {
    std::array<char, 64> stack{};
    const Heap heap{flags()};
    EXPECT_THROW(const Fiber without_stack(nullptr, 64), std::invalid_argument);
    Fiber fiber{stack.data(), stack.size()};
    const Heap other{flags()};
    EXPECT_THROW(Fiber::switch_to(&fiber), std::invalid_argument);
}

} // namespace
} // namespace tenure::test
