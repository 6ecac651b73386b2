// How ZGC's pauses and C4's checkpoints grow with the depth of a stack, and the number of threads
// and fibers.

#include <tenure/tenure.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <latch>
#include <thread>
#include <ucontext.h>
#include <vector>

namespace {

struct Scenario {
    const char* name;
    unsigned threads;
    unsigned frames; ///< on each of their stacks, with a pointer to an object in each
    bool blocking;
    unsigned fibers = 0; ///< asleep, each with that many frames
};

constexpr unsigned cycles = 100;

/// Calls `wait` below `frames` frames.
template <class Wait>
__attribute__((noinline)) void descend(unsigned frames, const Wait& wait) {
    const tenure::Pin pin{tenure::make<long>()};
    if (frames > 1) {
        descend(frames - 1, wait);
    } else {
        wait();
    }
}

/// Runs to the bottom of its frames, and is never resumed.
class SleepingFiber {
public:
    explicit SleepingFiber(unsigned frames) {
        ucontext_t context{};
        getcontext(&context);
        context.uc_stack = {.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
        makecontext(&context, reinterpret_cast<void (*)()>(run), 1, frames);
        tenure::Fiber::switch_to(&fiber_);
        swapcontext(&starter, &context);
    }

private:
    static void run(unsigned frames) {
        descend(frames, [] {
            tenure::Fiber::switch_to(nullptr);
            setcontext(&starter);
        });
    }

    static inline ucontext_t starter;
    std::vector<char> stack_ = std::vector<char>(32 << 10);
    tenure::Fiber fiber_{stack_.data(), stack_.size()};
};

/// The durations of the events of one kind, in order of length, in milliseconds.
std::vector<double> measure(const Scenario& scenario, const char* flag, tenure::Event::Kind kind) {
    std::vector<double> durations;
    tenure::Heap heap{fmt::format("{} -Xms256m -Xmx256m", flag)};
    std::latch waiting{scenario.threads};
    std::latch done{1};
    const auto wait = [&] {
        std::optional<tenure::Blocking> blocking;
        if (scenario.blocking) {
            blocking.emplace();
        }
        waiting.count_down();
        done.wait();
    };
    std::vector<std::jthread> threads;
    while (threads.size() < scenario.threads) {
        threads.emplace_back([&] {
            const tenure::Attach attach{heap};
            descend(scenario.frames, wait);
        });
    }
    waiting.wait();
    std::deque<SleepingFiber> fibers;
    while (fibers.size() < scenario.fibers) {
        fibers.emplace_back(scenario.frames);
    }

    heap.collect_young();
    heap.set_listener([&](const tenure::Event& event) {
        if (event.kind == kind) {
            durations.push_back(std::chrono::duration<double, std::milli>{event.duration}.count());
        }
    });
    for (unsigned cycle = 0; cycle < cycles; ++cycle) {
        heap.collect_young();
    }
    heap.set_listener({});
    done.count_down();
    std::ranges::sort(durations);
    return durations;
}

std::string summary(const std::vector<double>& sorted) {
    return fmt::format("{:.3f} | {:.3f}", sorted[sorted.size() / 2],
                       sorted[(sorted.size() - 1) * 99 / 100]);
}

} // namespace

int main() {
    fmt::print("| Waiting threads | ZGC pause, median | 99th percentile | C4 checkpoint, median "
               "| 99th percentile |\n| --- | --- | --- | --- | --- |\n");
    for (const Scenario& scenario : {
             Scenario{"1, 10 frames deep", 1, 10, false},
             Scenario{"1, 1,000 frames deep", 1, 1000, false},
             Scenario{"1, 100,000 frames deep", 1, 100'000, false},
             Scenario{"100", 100, 10, false},
             Scenario{"1,000", 1000, 10, false},
             Scenario{"100, in `Blocking`", 100, 10, true},
             Scenario{"1,000, in `Blocking`", 1000, 10, true},
             Scenario{"1, and 10,000 sleeping fibers", 1, 10, false, 10'000},
         }) {
        fmt::print("| {} | {} | {} |\n", scenario.name,
                   summary(measure(scenario, "-XX:+UseZGC", tenure::Event::Kind::pause)),
                   summary(measure(scenario, "-XX:+UseC4GC", tenure::Event::Kind::checkpoint)));
    }
}
