// Synchronized beside std::mutex. TENURE_OPTIONS chooses the collector.

#include "paired_rounds.hpp"

#include <tenure/tenure.hpp>

#include <latch>
#include <mutex>
#include <thread>

namespace {

struct Scenario {
    const char* name;
    unsigned threads;
    unsigned steps_inside; ///< of arithmetic, while the lock is held
    unsigned steps_outside;
};

constexpr std::size_t locks = 1'000'000;

void compute(unsigned steps) {
    for (unsigned step = 0; step < steps; ++step) {
        bench::use(step);
    }
}

/// The threads share `locks` calls of the function that `prepare` returns to each.
template <class Prepare>
void run_threads(tenure::Heap& heap, const Scenario& scenario, Prepare prepare) {
    std::latch start{scenario.threads};
    std::vector<std::jthread> threads;
    while (threads.size() < scenario.threads) {
        threads.emplace_back([&] {
            const tenure::Attach attach{heap};
            const auto lock_once = prepare();
            start.arrive_and_wait();
            for (std::size_t i = 0; i < locks / scenario.threads; ++i) {
                lock_once();
                compute(scenario.steps_outside);
            }
        });
    }
}

void compare_locks(tenure::Heap& heap, const Scenario& scenario) {
    const tenure::Root managed{tenure::make<long>()};
    const auto with_monitor = [&] {
        return [&, count = managed.get()] {
            const tenure::Synchronized lock{count};
            ++*count;
            compute(scenario.steps_inside);
        };
    };
    struct alignas(64) {
        std::mutex mutex;
        long count = 0;
    } plain;
    const auto with_mutex = [&] {
        return [&] {
            const std::lock_guard lock{plain.mutex};
            ++plain.count;
            compute(scenario.steps_inside);
        };
    };
    bench::compare(
        scenario.name, locks, [&] { run_threads(heap, scenario, with_monitor); },
        [&] { run_threads(heap, scenario, with_mutex); });
}

} // namespace

int main() {
    tenure::Heap heap{"-Xmx64m"};
    bench::print_heading("std::mutex");
    for (const Scenario& scenario : {
             Scenario{"Uncontended", 1, 0, 0},
             Scenario{"2 threads that only lock", 2, 0, 0},
             Scenario{"2 threads, with work", 2, 100, 200},
             Scenario{"8 threads that only lock", 8, 0, 0},
             Scenario{"8 threads, with work", 8, 100, 200},
         }) {
        compare_locks(heap, scenario);
    }
}
