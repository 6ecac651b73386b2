// What limits each collector on many cores, measured on any number. ../README.md has the method.

#include "measurement.hpp"

#include <tenure/tenure.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <strings.h>

namespace scaling {
namespace {

constexpr const char* usage = "Usage: bench_scaling [--live-mb N] [--workers N] [--threads N] "
                              "[--turnovers N] [COLLECTOR...] [-XFLAG...]";

struct Arguments {
    Sizes sizes;
    std::vector<tenure::CollectorHelp> collectors;
    std::string flags;
};

std::size_t number_for(const std::string& option, std::string_view text, std::size_t most) {
    std::size_t number = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number < 1 || number > most) {
        throw std::invalid_argument{fmt::format("{} takes a number from 1 to {}", option, most)};
    }
    return number;
}

Arguments parse(const std::vector<std::string>& words) {
    const std::map<std::string, std::pair<std::size_t Sizes::*, std::size_t>> options{
        {"--live-mb", {&Sizes::live_mb, 400'000}},
        {"--workers", {&Sizes::workers, 256}},
        {"--threads", {&Sizes::threads, 2048}},
        {"--turnovers", {&Sizes::turnovers, 1000}}};
    const std::vector<tenure::CollectorHelp> all = tenure::collector_help();
    Arguments arguments;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string& word = words[index];
        const auto named = std::ranges::find_if(
            all, [&](auto& help) { return strcasecmp(help.name.c_str(), word.c_str()) == 0; });
        if (options.contains(word)) {
            const auto [size, most] = options.at(word);
            arguments.sizes.*size =
                number_for(word, ++index < words.size() ? words[index] : "", most);
        } else if (word.starts_with("-X")) {
            arguments.flags += " " + word;
        } else if (named != all.end()) {
            arguments.collectors.push_back(*named);
        } else {
            throw std::invalid_argument{"'" + word + "' is no option or collector.\n" + usage};
        }
    }
    if (arguments.collectors.empty()) {
        arguments.collectors = all;
    }
    return arguments;
}

double millis(Duration time) { return 1000 * tenure::detail::seconds(time); }

/// Prints a collector's phases and locks, and returns its row of the summary.
std::string report(const std::string& collector, const Measurement& measured) {
    Duration total{};
    Duration serial{};
    Phase largest;
    for (const Phase& phase : measured.phases) {
        total += phase.total;
        serial += phase.serial();
        largest = phase.largest_piece > largest.largest_piece ? phase : largest;
    }
    const auto percent = [&](Duration time) { return 100 * millis(time) / millis(total); };

    fmt::print("\n## {}\n\n{:.1f} GB allocated, {} young and {} old collections.\n\n"
               "| Phase | CPU, ms | Alone, ms | Serial in tasks, ms | Serial, of all CPU "
               "| Largest piece, ms | Its task |\n| --- | --- | --- | --- | --- | --- | --- |\n",
               collector, measured.allocated_gb, measured.young_collections,
               measured.old_collections);
    for (const Phase& phase : measured.phases) {
        if (percent(phase.total) >= 0.005) {
            fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.2f}% | {:.2f} | {} |\n", phase.name,
                       millis(phase.total), millis(phase.alone), millis(phase.serial_in_tasks),
                       percent(phase.serial()), millis(phase.largest_piece),
                       phase.task_of_largest == nullptr ? "none" : phase.task_of_largest);
        }
    }

    fmt::print("\n| Shared lock, by who takes it most | Instances | By the program, a GB "
               "| By the collector, a GB |\n| --- | --- | --- | --- |\n");
    const auto per_gb = [&](std::uint64_t count) {
        return static_cast<double>(count) / measured.allocated_gb;
    };
    SharedLock all;
    for (const SharedLock& lock : measured.locks) {
        fmt::print("| `{}` | {} | {:.0f} | {:.0f} |\n", lock.name, lock.instances,
                   per_gb(lock.by_program), per_gb(lock.by_collector));
        all.by_program += lock.by_program;
        all.by_collector += lock.by_collector;
    }
    std::fflush(stdout);
    return fmt::format("| {} | {:.2f} | {:.2f}% | {:.2f} | {} | {:.0f} | {:.0f} |\n", collector,
                       millis(total) / 1000, percent(serial), millis(largest.largest_piece),
                       largest.name, per_gb(all.by_program), per_gb(all.by_collector));
}

void run(const Arguments& arguments) {
    const Sizes& sizes = arguments.sizes;
    fmt::print("{} MB live, {} workers, {} allocating threads.\n", sizes.live_mb, sizes.workers,
               sizes.threads);
    std::string rows;
    for (const tenure::CollectorHelp& collector : arguments.collectors) {
        rows += report(collector.name, measure(sizes, collector.flag + arguments.flags));
    }
    fmt::print(
        "\n## Summary\n\n| Collector | CPU, s | Serial share | Largest piece, ms | Its phase "
        "| Shared locks a GB: the program's | The collector's |\n"
        "| --- | --- | --- | --- | --- | --- | --- |\n{}",
        rows);
}

} // namespace
} // namespace scaling

int main(int argc, char** argv) {
    try {
        scaling::run(scaling::parse({argv + 1, argv + argc}));
    } catch (const std::exception& error) {
        fmt::print(stderr, "bench_scaling: {}\n", error.what());
        return 1;
    }
}
