#include "process/commands.hpp"
#include "process/counter_file.hpp"
#include "process/terminal.hpp"
#include "process/top_frame.hpp"

#include <fmt/format.h>

#include <optional>
#include <thread>

namespace tenure::process {
namespace {

/// Waits in short steps, to notice the heap's end. Returns false if there is to be no next frame.
bool await_next_frame(const CounterFile& file, Terminal* terminal, Seconds interval) {
    constexpr Seconds longest_step{0.1};
    for (Seconds left = interval; left > Seconds{}; left -= longest_step) {
        const Seconds step = std::min(left, longest_step);
        if (terminal == nullptr) {
            std::this_thread::sleep_for(step);
        } else if (!terminal->wait(step)) {
            return false;
        }
        if (!file.is_live()) {
            return false;
        }
    }
    return true;
}

void print_plain_frame(const std::vector<std::string>& lines) {
    fmt::print("{}\n\n", fmt::join(lines, "\n"));
    detail::os::checked_call(std::fflush(stdout), "cannot write the output");
}

} // namespace

void show_top(int process, Seconds interval, unsigned frames) {
    const CounterFile file{process};
    Counters now = file.read_live();
    std::optional<Counters> earlier;
    // A fixed number of frames is for keeping, and the terminal's view vanishes at its end.
    std::unique_ptr<Terminal> terminal = frames == 0 ? Terminal::take() : nullptr;
    for (std::uint64_t shown = 1;; ++shown) {
        const auto lines = top_frame(process, now, earlier ? &*earlier : nullptr);
        if (terminal) {
            terminal->show(lines);
        } else {
            print_plain_frame(lines);
        }
        if (shown == frames || !await_next_frame(file, terminal.get(), interval)) {
            break;
        }
        // Rates need two different samples.
        if (Counters next = file.read(); next.uptime() != now.uptime()) {
            earlier = std::exchange(now, std::move(next));
        }
    }
    terminal.reset();
    if (!file.is_live()) {
        fmt::print("The heap of process {} has ended.\n", process);
    }
}

} // namespace tenure::process
