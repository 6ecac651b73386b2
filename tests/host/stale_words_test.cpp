// Each test fills the dead part of a stack with the address of an object, as earlier calls might
// have, and then has the library put its frames there.
#include "barriers/slow_path.hpp"
#include "host/hosts.hpp"
#include "os/clean_stack.hpp"
#include "support/sanitizers.hpp"

// A sanitizer's own frames and red zones keep whatever was there.
#if !defined(TENURE_TEST_TSAN) && !defined(TENURE_TEST_ASAN)

namespace tenure::test {
namespace {

TENURE_SUITE(StaleWords);

std::uintptr_t hide(const void* object) { return ~reinterpret_cast<std::uintptr_t>(object); }

/// Fills the stack below the caller with `~hidden`, but for the first `gap` bytes.
__attribute__((noinline)) void write_below(std::uintptr_t hidden, std::size_t gap = 0) {
    std::array<std::uintptr_t, 2048> words;
    volatile std::uintptr_t* const first = opaque(words.data());
    for (std::size_t i = 0; i < words.size(); ++i) {
        first[i] = i + gap / sizeof hidden < words.size() ? ~hidden : 0;
    }
}

/// An object that nothing refers to.
class Bait {
public:
    explicit Bait(Heap& heap) : heap_{heap} {
        out_of_line([&] { root_ = make<Mortal>(deaths_); });
        hidden_ = out_of_line([&] { return hide(root_.get()); });
    }

    /// Lets go of the object, and leaves its address all over the stack, from `gap` bytes down.
    [[gnu::always_inline]] void strew(std::size_t gap = 0) {
        drop();
        scrub_stack();
        write_below(hidden_, gap);
    }

    __attribute__((noinline)) void drop() { root_ = nullptr; }
    [[nodiscard]] std::uintptr_t hidden() const { return hidden_; }

    [[nodiscard]] bool has_died() {
        heap_.run_finalizers();
        return deaths_ == 1;
    }

private:
    Heap& heap_;
    std::atomic<int> deaths_{0};
    Root<Mortal> root_;
    std::uintptr_t hidden_ = 0;
};

/// Calls `function` under a frame that keeps whatever earlier calls left on the stack.
template <class Function>
__attribute__((noinline)) void with_leftovers(Function function) {
    std::array<std::uintptr_t, 1024> leftovers;
    opaque(leftovers.data());
    out_of_line(function);
    opaque(leftovers.data());
}

// The heap's first address is that of its first object's header.
TEST_P(StaleWords, ANewHeapLeavesNone) {
    const std::string options = flags();
    Heap heap{options};
    with_leftovers([&] {
        Bait bait{heap};
        bait.drop();
        scrub_stack();
        heap.collect();
        EXPECT_TRUE(bait.has_died());
    });
}

TEST_P(StaleWords, AnExplicitCollectionSeesNone) {
    Heap heap{flags()};
    Bait bait{heap};
    bait.strew();
    heap.collect();
    EXPECT_TRUE(bait.has_died());
}

TEST_P(StaleWords, AnAllocationThatCollectsSeesNone) {
    // Every eighth allocation collects the whole heap.
    Heap heap{flags("-Xmx16m -XX:GCStressInterval=1")};
    Bait bait{heap};
    for (int i = 0; i < 8; ++i) {
        bait.strew();
        make<Node>();
    }
    EXPECT_TRUE(bait.has_died());
}

TEST_P(StaleWords, AnAllocationInAFullHeapSeesNone) {
    Heap heap{flags("-Xmx8m")};
    const std::uintptr_t hidden = out_of_line([] { return hide(make_array<char>(5 * mb)); });
    write_below(hidden);
    EXPECT_NO_THROW(make_array<char>(5 * mb));
}

TEST_P(StaleWords, ABlockingScopeSeesNone) {
    Heap heap{flags()};
    Bait bait{heap};
    bait.strew();
    {
        const Blocking blocking;
        std::jthread{[&] { heap.collect(); }}.join();
    }
    EXPECT_TRUE(bait.has_died());
}

/// Another thread collects once `ready` is set, and then sets `done`.
struct LateCollection {
    explicit LateCollection(Heap& heap)
        : thread{[&] {
              EXPECT_TRUE(eventually([&] { return ready.load(); }));
              heap.collect();
              done = true;
          }} {}

    std::atomic<bool> ready{false};
    std::atomic<bool> done{false};
    std::jthread thread;
};

TEST_P(StaleWords, TheSignalFrameAndTheHandlerSeeNone) {
    Heap heap{flags()};
    Bait bait{heap};
    LateCollection collection{heap};
    bait.strew(256);                // the red zone counts as live
    detail::os::scrub_below({}, 0); // for the registers
    collection.ready = true;
    while (!collection.done) {
    }
    EXPECT_TRUE(bait.has_died());
}

TEST_P(StaleWords, ABarrierThatPollsSeesNone) {
    Heap heap{flags("-Xmx16m -XX:-UseStopSignal")};
    Node* const node = make<Node>();
    Bait bait{heap};
    LateCollection collection{heap};
    bait.drop();
    collection.ready = true;
    for (bool stores = true; !collection.done;) {
        if (detail::is_tripped()) {
            bait.strew();
            if (std::exchange(stores, !stores)) {
                node->next = opaque(node);
            } else {
                opaque(node->next.get());
            }
        }
    }
    EXPECT_TRUE(bait.has_died());
}

TEST_P(StaleWords, AVectorRegisterStillHoldsItsObject) {
    Heap heap{flags()};
    Bait bait{heap};
    LateCollection collection{heap};
    using Pair = std::uintptr_t __attribute__((vector_size(16)));
    const auto hold = [](Pair & pair) __attribute__((always_inline)) {
#if defined(__x86_64__)
        asm volatile("" : "+x"(pair));
#else
        asm volatile("" : "+w"(pair));
#endif
    };
    bait.drop();
    scrub_stack();
    detail::os::scrub_below({}, 0);
    Pair pair{~std::uintptr_t{0}, bait.hidden()};
    hold(pair);
    pair = ~pair;
    hold(pair);
    collection.ready = true;
    while (!collection.done) {
        hold(pair);
    }
    EXPECT_FALSE(bait.has_died());
}

/// Whether an array stays put while a register holds only the address `offset` bytes from its data.
bool holds_array(Heap& heap, std::size_t length, std::ptrdiff_t offset) {
    const Root letters = out_of_line([&] {
        make_garbage(8 * kb);
        return Root{make_array<char>(length)};
    });
    const auto hidden_cursor = [&] {
        return out_of_line(
            [&] { return hide(letters->data()) - static_cast<std::uintptr_t>(offset); });
    };
    LateCollection collection{heap};
    std::uintptr_t cursor = hidden_cursor();
    scrub_stack();
    detail::os::scrub_below({}, 0);
    asm volatile("" : "+r"(cursor));
    cursor = ~cursor;
    asm volatile("" : "+r"(cursor));
    collection.ready = true;
    while (!collection.done) {
        asm volatile("" : "+r"(cursor));
    }
    return cursor == ~hidden_cursor();
}

// As glibc's strchr does after its last step, and its strcmp before its first.
TEST_P(StaleWords, ARegisterThatHasOvershotAnArrayStillHoldsIt) {
    for (const std::ptrdiff_t offset : {1200, -120}) {
        Heap heap{flags()};
        EXPECT_TRUE(holds_array(heap, 1000, offset)) << offset;
    }
}

} // namespace
} // namespace tenure::test

#endif
