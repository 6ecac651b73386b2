#include "process/terminal.hpp"

#include <curses.h>

#include <array>
#include <clocale>
#include <csignal>
#include <poll.h>
#include <unistd.h>

namespace tenure::process {
namespace {

/// Curses itself handles Ctrl-Z and a change of size.
constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

volatile std::sig_atomic_t ending_signal = 0;

/// A signal that the parent had ignored stays so.
void handle_ending_signals(void (*handler)(int)) {
    for (const int number : ending_signals) {
        if (std::signal(number, handler) == SIG_IGN) {
            std::signal(number, SIG_IGN);
        }
    }
}

void release_ending_signals() {
    handle_ending_signals(SIG_DFL);
    if (ending_signal != 0) {
        std::raise(ending_signal);
    }
}

} // namespace

std::unique_ptr<Terminal> Terminal::take() {
    if (isatty(STDOUT_FILENO) == 0) {
        return nullptr;
    }
    std::setlocale(LC_CTYPE, "");
    handle_ending_signals([](int number) { ending_signal = number; });
    if (newterm(nullptr, stdout, stdin) == nullptr) {
        release_ending_signals();
        return nullptr;
    }
    std::unique_ptr<Terminal> terminal{new Terminal};
    if (tigetstr("cup") == nullptr) {
        return nullptr;
    }
    terminal->reads_keys_ = isatty(STDIN_FILENO) != 0;
    cbreak();
    noecho();
    nodelay(stdscr, true);
    curs_set(0);
    return terminal;
}

Terminal::~Terminal() {
    endwin();
    release_ending_signals();
}

void Terminal::show(const std::vector<std::string>& lines) {
    lines_ = lines;
    draw();
}

void Terminal::draw() {
    werase(stdscr);
    for (int row = 0; row < LINES && row < std::ssize(lines_); ++row) {
        wattrset(stdscr, row == 0 ? A_BOLD : A_NORMAL);
        mvwaddnstr(stdscr, row, 0, lines_[static_cast<std::size_t>(row)].c_str(), COLS);
    }
    wrefresh(stdscr);
}

bool Terminal::wait(Seconds duration) {
    using namespace std::chrono;
    const auto end = steady_clock::now() + duration;
    while (ending_signal == 0) {
        const auto left = ceil<milliseconds>(end - steady_clock::now()).count();
        if (left <= 0) {
            return true;
        }
        pollfd keys{reads_keys_ ? STDIN_FILENO : -1, POLLIN, 0};
        poll(&keys, 1, static_cast<int>(left));
        if ((keys.revents & (POLLHUP | POLLERR)) != 0) {
            return false;
        }
        const int key = reads_keys_ ? wgetch(stdscr) : ERR;
        if (key == 'q') {
            return false;
        }
        if (key == KEY_RESIZE) {
            draw();
        }
    }
    return false;
}

} // namespace tenure::process
