// What it takes a new process to make an empty heap with default flags.

#include "large_data.hpp"
#include "paired_rounds.hpp"

#include <cstdio>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

struct Sample {
    double milliseconds = 0;
    double empty_megabytes = 0;
};

/// This process never makes a heap, so the child's is the first.
void sample_in_child(const std::string& flag, Sample& shared) {
    if (fork() != 0) {
        wait(nullptr);
        return;
    }
    const std::size_t before = large_data::status_bytes("VmRSS:");
    std::optional<tenure::Heap> heap;
    auto start = [&] { heap.emplace(flag); };
    const double milliseconds = bench::cost_of(start).nanoseconds / 1e6;
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
    const auto grown = static_cast<double>(large_data::status_bytes("VmRSS:") - before);
    shared = {milliseconds, grown / (1 << 20)};
    _exit(0);
}

} // namespace

int main() {
    auto& shared = *static_cast<Sample*>(
        mmap(nullptr, sizeof(Sample), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    fmt::print("| Collector | Milliseconds, median | Least | Most | Resident MB, most |\n"
               "| --- | --- | --- | --- | --- |\n");
    for (const tenure::CollectorHelp& collector : tenure::collector_help()) {
        std::vector<double> times;
        double megabytes = 0;
        while (times.size() < 51) {
            shared = {};
            sample_in_child(collector.flag, shared);
            if (shared.milliseconds == 0) {
                fmt::print(stderr, "{} did not start\n", collector.name);
                return 1;
            }
            times.push_back(shared.milliseconds);
            megabytes = std::max(megabytes, shared.empty_megabytes);
        }
        fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.1f} |\n", collector.name,
                   bench::median(times), std::ranges::min(times), std::ranges::max(times),
                   megabytes);
    }
}
