// Synchronized beside std::mutex, and with biased locking beside without.
// TENURE_OPTIONS chooses the collector.

#include "paired_rounds.hpp"

#include <tenure/tenure.hpp>

#include <latch>
#include <mutex>
#include <string>
#include <thread>

namespace {

struct Scenario {
    const char* name;
    unsigned threads;
    unsigned steps_inside; ///< of arithmetic, while the lock is held
    unsigned steps_outside;
    bool is_hashed = false; ///< which rules out a bias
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
    if (scenario.is_hashed) {
        bench::use(tenure::identity_hash(managed));
    }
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

void compare_with_mutex(const std::string& flag) {
    tenure::Heap heap{"-Xmx64m " + flag};
    fmt::print("{}\n\n", flag);
    bench::print_heading("std::mutex");
    for (const Scenario& scenario : {
             Scenario{"Uncontended", 1, 0, 0},
             Scenario{"Uncontended, and hashed", 1, 0, 0, true},
             Scenario{"2 threads that only lock", 2, 0, 0},
             Scenario{"2 threads, with work", 2, 100, 200},
             Scenario{"8 threads that only lock", 8, 0, 0},
             Scenario{"8 threads, with work", 8, 100, 200},
         }) {
        compare_locks(heap, scenario);
    }
    fmt::print("\n");
}

using Batch = tenure::Array<tenure::Ref<long>>;
using Queue = tenure::Vector<tenure::Ref<Batch>>;

void produce(Queue* queue, std::size_t batch_size) {
    constexpr std::size_t most_queued = 64;
    for (std::size_t made = 0; made < locks; made += batch_size) {
        Batch* const batch = tenure::make_array<tenure::Ref<long>>(batch_size);
        for (tenure::Ref<long>& slot : *batch) {
            long* const item = tenure::make<long>();
            const tenure::Synchronized lock{item};
            ++*item;
            slot = item;
        }
        tenure::Synchronized lock{queue};
        lock.wait([&] { return queue->size() < most_queued; });
        queue->push_back(batch);
        lock.notify_one();
    }
}

Batch* take_batch(Queue* queue) {
    tenure::Synchronized lock{queue};
    lock.wait([&] { return !queue->empty(); });
    Batch* const batch = queue->back();
    queue->pop_back();
    lock.notify_one();
    return batch;
}

/// The worst case for a bias: each object is locked once by its maker, and once by another thread.
/// The heap is new, so the time includes its learning not to bias them.
void hand_over(const std::string& flag, std::size_t batch_size) {
    tenure::Heap heap{"-Xmx64m " + flag};
    const tenure::Root queue{tenure::make<Queue>()};
    const std::jthread producer{[&] {
        const tenure::Attach attach{heap};
        produce(queue, batch_size);
    }};
    for (std::size_t taken = 0; taken < locks; taken += batch_size) {
        for (long* const item : *take_batch(queue)) {
            const tenure::Synchronized lock{item};
            ++*item;
        }
    }
}

} // namespace

int main() {
    const std::string unbiased = "-XX:-UseBiasedLocking";
    const std::string biased = "-XX:+UseBiasedLocking";
    compare_with_mutex(unbiased);
    compare_with_mutex(biased);

    fmt::print("{}\n\n", biased);
    bench::print_heading(unbiased);
    for (const std::size_t batch_size : {1U, 1000U}) {
        bench::compare(
            fmt::format("A producer and a consumer, {} at a time", batch_size), locks,
            [&] { hand_over(biased, batch_size); }, [&] { hand_over(unbiased, batch_size); }, 31);
    }
}
