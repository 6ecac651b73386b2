#include "process/top_frame.hpp"

#include "process/quantities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tenure::process {
namespace {

using FrameLines = std::vector<std::string>;

double share_of(double part, double whole) { return whole > 0 ? std::min(part / whole, 1.0) : 0; }

std::string bar_of(double share, std::size_t width) {
    const auto filled = static_cast<std::size_t>(std::ceil(share * static_cast<double>(width)));
    return '[' + std::string(filled, '#') + std::string(width - filled, '.') + ']';
}

void add_space_lines(FrameLines& lines, const Counters& now) {
    const auto add = [&](const char* name, const std::string& prefix, const char* limit) {
        const double used = now.amount(prefix + "used");
        const double capacity = now.amount(prefix + limit);
        const double share = share_of(used, capacity);
        if (capacity > 0) {
            lines.push_back(fmt::format("{:<11}{} {:>3.0f}% {:>10} of {}", name, bar_of(share, 36),
                                        100 * share, size_words(used), size_words(capacity)));
        } else {
            lines.push_back(fmt::format("{:<11}empty", name));
        }
    };
    add("Eden", "sun.gc.generation.0.space.0.", "capacity");
    add("Survivor", "sun.gc.generation.0.space.2.", "capacity");
    add("Old", "sun.gc.generation.1.space.0.", "capacity");
    add("Heap", "tenure.heap.", "max");
}

void add_activity_lines(FrameLines& lines, const Counters& now, const Counters* earlier) {
    const auto rise = [&](const char* name) {
        return std::max(0.0, now.amount(name) - (earlier != nullptr ? earlier->amount(name) : 0));
    };
    const double ticks = rise("sun.os.hrt.ticks");
    const double rate = ticks > 0 ? rise("tenure.heap.allocated") / ticks * 1e9 : 0;
    lines.push_back(fmt::format("Allocation {}/s, {} in all; {} committed", size_words(rate),
                                size_words(now.amount("tenure.heap.allocated")),
                                size_words(now.amount("tenure.heap.committed"))));
    lines.push_back(fmt::format(
        "Collected  {} young, {} old; last cause: {}", now.number("tenure.collections.young"),
        now.number("tenure.collections.old"), now.text("sun.gc.lastCause")));
    const auto delays = [&](const std::string& prefix) {
        return fmt::format("{}, {} in all, longest {}", now.number(prefix + "count"),
                           time_words(now.seconds(prefix + "time")),
                           time_words(now.seconds(prefix + "longest")));
    };
    lines.push_back(fmt::format("Pauses     {}; now {:.1f}% of the time", delays("tenure.pauses."),
                                100 * share_of(rise("tenure.pauses.time"), ticks)));
    if (now.number("tenure.stalls.count") != 0) {
        lines.push_back("Stalls     " + delays("tenure.stalls."));
    }
}

/// In three columns, so that the whole frame fits in 24 lines.
void add_age_lines(FrameLines& lines, const Counters& now) {
    if (!now.has("sun.gc.generation.0.agetable.size")) {
        lines.emplace_back("Ages       this collector keeps none");
        return;
    }
    lines.push_back(fmt::format("Ages       tenuring threshold {} of {}",
                                now.number("sun.gc.policy.tenuringThreshold"),
                                now.number("sun.gc.policy.maxTenuringThreshold")));
    std::array<double, 16> bytes{};
    for (std::size_t age = 1; age < bytes.size(); ++age) {
        bytes[age] = now.amount(fmt::format("sun.gc.generation.0.agetable.bytes.{:02}", age));
    }
    const double most = std::ranges::max(bytes);
    constexpr std::size_t rows = 5;
    for (std::size_t row = 1; row <= rows; ++row) {
        std::string line;
        for (std::size_t age = row; age < bytes.size(); age += rows) {
            line += fmt::format("{:>4} {}{:>10}", age, bar_of(share_of(bytes[age], most), 9),
                                size_words(bytes[age]));
        }
        lines.push_back(line);
    }
}

void add_recent_lines(FrameLines& lines, const Counters& now) {
    for (int index = 0;; ++index) {
        const std::string prefix = fmt::format("tenure.recent.{}.", index);
        const std::string name = now.text(prefix + "name");
        if (name.empty()) {
            return;
        }
        const std::string cause = now.text(prefix + "cause");
        lines.push_back(fmt::format(
            "{:>9.3f}s {:>9} {:>9} -> {:<9} {}{}", now.seconds(prefix + "start"),
            time_words(now.seconds(prefix + "time")), size_words(now.amount(prefix + "before")),
            size_words(now.amount(prefix + "after")), name,
            cause.empty() ? "" : " (" + cause + ')'));
    }
}

} // namespace

FrameLines top_frame(int process, const Counters& now, const Counters* earlier) {
    FrameLines lines{fmt::format("{}  {}  up {}  {}", process, now.text("tenure.collector"),
                                 uptime_words(now.uptime()), now.text("sun.rt.javaCommand")),
                     ""};
    add_space_lines(lines, now);
    lines.emplace_back();
    add_activity_lines(lines, now, earlier);
    add_recent_lines(lines, now);
    lines.emplace_back();
    add_age_lines(lines, now);
    return lines;
}

} // namespace tenure::process
