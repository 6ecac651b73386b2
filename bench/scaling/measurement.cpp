#include "measurement.hpp"

#include "forest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <barrier>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>

namespace scaling {
namespace {

using tenure::detail::Clock;

constexpr std::size_t megabyte = 1 << 20;

Duration reading_of(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
}

Duration own_processor_time() { return reading_of(CLOCK_THREAD_CPUTIME_ID); }

Duration median_reading_cost() {
    std::vector<Duration> costs(1001);
    for (Duration& cost : costs) {
        const Duration before = own_processor_time();
        cost = own_processor_time() - before;
    }
    std::ranges::sort(costs);
    return costs[costs.size() / 2];
}

/// The state of things at one end of the measured part.
struct Moment {
    Moment(const tenure::Heap& heap, const Ledger& ledger) : stats{heap.stats()} {
        for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
            if (const int id = std::stoi(task.path().filename());
                !ledger.is_program_or_helper(id)) {
                std::getline(std::ifstream{task.path() / "comm"}, thread_names[id]);
                // The kernel's number for that thread's clock, as pthread_getcpuclockid makes it.
                processor_times[id] = reading_of(~id * 8 + 6);
            }
        }
    }

    tenure::Stats stats;
    Instant time = Clock::now();
    // Of the collector's own threads, but for the helpers.
    std::map<int, std::string> thread_names;
    std::map<int, Duration> processor_times;
};

std::vector<Stretch> stretches_between(const Moment& start, const Moment& end,
                                       const Ledger& ledger) {
    if (ledger.stretches.has_overflowed() || ledger.labels.has_overflowed()) {
        throw std::runtime_error{"there were too many phases to record: use fewer --turnovers"};
    }
    std::vector<Stretch> found;
    std::ranges::copy_if(ledger.stretches.all(), std::back_inserter(found), [&](auto& stretch) {
        return start.time < stretch.end && stretch.end <= end.time;
    });
    // A thread that has no phases, such as the one that serves references, works alone.
    for (const auto& [thread, time] : end.processor_times) {
        if (std::ranges::find(found, thread, &Stretch::thread) == found.end()) {
            const auto before = start.processor_times.find(thread);
            const Duration spent =
                time - (before == start.processor_times.end() ? Duration{} : before->second);
            found.push_back({.thread = thread, .end = end.time, .total = spent, .serial = spent});
        }
    }
    return found;
}

/// The heap is touched beforehand, so that the machine's page faults are not taken for work.
std::string own_flags(const Sizes& sizes) {
    return fmt::format("-Xms{0}m -Xmx{0}m -XX:+AlwaysPreTouch -XX:ParallelGCThreads={1} "
                       "-XX:ConcGCThreads={1} -XX:+ExplicitGCInvokesConcurrent -XX:IdleGCDelay=0",
                       sizes.live_mb * 5 / 2 + sizes.threads, sizes.workers);
}

/// Returns the moments at which the threads began to allocate, and had all finished.
std::pair<Moment, Moment> run_threads(const Sizes& sizes, tenure::Heap& heap, Ledger& ledger) {
    const std::size_t own_bytes = sizes.live_mb * megabyte / sizes.threads;
    std::barrier together{static_cast<std::ptrdiff_t>(sizes.threads + 1)};
    const auto meet = [&] {
        const tenure::Blocking blocking;
        together.arrive_and_wait();
    };
    const auto work = [&](unsigned index) {
        ledger.enter_program();
        const tenure::Attach attach{heap};
        Forest forest{own_bytes, index};
        meet();
        meet();
        forest.allocate(own_bytes * sizes.turnovers / 2);
        if (index == 0) {
            heap.collect();
        }
        forest.allocate(own_bytes * sizes.turnovers / 2);
        meet();
        meet();
        if (!forest.is_intact()) {
            fmt::print(stderr, "bench_scaling: a tree is damaged\n");
            std::abort();
        }
    };
    std::vector<std::jthread> threads;
    for (unsigned index = 0; index < sizes.threads; ++index) {
        threads.emplace_back(work, index);
    }
    meet();
    Moment start{heap, ledger};
    ledger.locks.start();
    meet();
    meet();
    ledger.locks.stop();
    Moment end{heap, ledger};
    meet();
    return {std::move(start), std::move(end)};
}

} // namespace

Measurement measure(const Sizes& sizes, const std::string& flags) {
    const auto ledger = std::make_unique<Ledger>(own_processor_time, median_reading_cost());
    const auto [start, end] = [&] {
        tenure::Heap heap{own_flags(sizes) + " " + flags};
        return run_threads(sizes, heap, *ledger);
    }();
    const std::uint64_t allocated = end.stats.allocated_bytes - start.stats.allocated_bytes;
    return {.phases = phases_of(stretches_between(start, end, *ledger), ledger->labels.all(),
                                end.thread_names),
            .locks = ledger->locks.shared_locks(),
            .allocated_gb = static_cast<double>(allocated) / (1024 * megabyte),
            .young_collections = end.stats.young_collections - start.stats.young_collections,
            .old_collections = end.stats.old_collections - start.stats.old_collections};
}

} // namespace scaling
