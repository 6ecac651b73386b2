// The example programs beside their shared_ptr twins, as whole processes: from the start to the
// last destructor. TENURE_OPTIONS chooses the collector.

#include "paired_rounds.hpp"

#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace {

constexpr int rounds = 5;

struct Run {
    double seconds = 0;
    double cpu_seconds = 0;
    double peak_megabytes = 0;
    std::string output;
};

double seconds_in(timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

/// Returns the child's id, and the pipe from which to read its output.
std::pair<pid_t, int> start(std::vector<std::string> command) {
    std::vector<char*> arguments(command.size() + 1);
    std::ranges::transform(command, arguments.begin(), [](auto& word) { return word.data(); });
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        throw std::system_error{errno, std::generic_category(), "cannot start " + command[0]};
    }
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execv(arguments[0], arguments.data());
        std::perror(arguments[0]);
        _exit(1);
    }
    close(ends[1]);
    return {child, ends[0]};
}

/// Runs a program that is in the same folder as this one.
Run run(const std::string& name, std::vector<std::string> command) {
    command.insert(command.begin(),
                   std::filesystem::read_symlink("/proc/self/exe").replace_filename(name));
    Run result;
    int status = -1;
    rusage usage{};
    auto run_to_end = [&] {
        const auto [child, output] = start(command);
        char buffer[4096];
        for (ssize_t count = 0; (count = read(output, buffer, sizeof buffer)) > 0;) {
            result.output.append(buffer, static_cast<std::size_t>(count));
        }
        close(output);
        wait4(child, &status, 0, &usage);
    };
    result.seconds = bench::cost_of(run_to_end).nanoseconds / 1e9;
    if (status != 0) {
        throw std::runtime_error{name + " failed"};
    }
    result.cpu_seconds = seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime);
    result.peak_megabytes = static_cast<double>(usage.ru_maxrss) / 1024;
    return result;
}

struct Round {
    Run ours;
    Run theirs;
};

Round play_round(const std::string& name, const std::vector<std::string>& arguments,
                 bool ours_first) {
    Round round;
    for (const bool is_ours : {ours_first, !ours_first}) {
        (is_ours ? round.ours : round.theirs) =
            run("example_" + name + (is_ours ? "" : "_shared_ptr"), arguments);
    }
    // It is sought, because TENURE_OPTIONS may add a log to our output.
    const std::string checksum = round.theirs.output.substr(0, round.theirs.output.find('\n') + 1);
    if (checksum.empty() || round.ours.output.find(checksum) == std::string::npos) {
        throw std::runtime_error{"the checksums of " + name + " and its twin differ"};
    }
    return round;
}

void compare(const std::string& name, const std::vector<std::string>& arguments) {
    std::vector<Round> played;
    while (played.size() < rounds) {
        played.push_back(play_round(name, arguments, played.size() % 2 == 0));
    }
    const auto each = [&](auto figure) {
        std::vector<double> values(played.size());
        std::ranges::transform(played, values.begin(), figure);
        return values;
    };
    const auto median = [&](auto figure) { return bench::median(each(figure)); };
    const auto ratios = each([](const Round& r) { return r.ours.seconds / r.theirs.seconds; });
    fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.0f} | {:.0f} |\n",
               name, median([](const Round& r) { return r.ours.seconds; }),
               median([](const Round& r) { return r.theirs.seconds; }), bench::median(ratios),
               std::ranges::min(ratios), std::ranges::max(ratios),
               median([](const Round& r) { return r.ours.cpu_seconds / r.theirs.cpu_seconds; }),
               median([](const Round& r) { return r.ours.peak_megabytes; }),
               median([](const Round& r) { return r.theirs.peak_megabytes; }));
}

} // namespace

int main() try {
    fmt::print("| Program | Tenure, s | `shared_ptr`, s | Ratio, median | Least | Most "
               "| CPU time, ratio | Tenure, peak MB | `shared_ptr`, peak MB |\n"
               "| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
    compare("compiler", {"--sample", "1000", "10"});
    compare("scene", {"500", "2500"});
} catch (const std::exception& error) {
    fmt::print(stderr, "bench_twins: {}\n", error.what());
    return 1;
}
