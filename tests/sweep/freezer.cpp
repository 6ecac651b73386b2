#include "freezer.hpp"

#include <cerrno>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <system_error>
#include <unistd.h>

namespace sweep {
namespace {

constexpr eventfd_t collect = 1;
constexpr eventfd_t quit = 2;

int checked(int result) {
    if (result < 0) {
        throw std::system_error{errno, std::generic_category()};
    }
    return result;
}

} // namespace

Freezer::Freezer(tenure::Heap& heap)
    : requested_{checked(eventfd(0, 0))}, finished_{checked(eventfd(0, 0))} {
    instance = this;
    struct sigaction action {};
    action.sa_handler = on_timer;
    action.sa_flags = SA_RESTART;
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGURG);
    stop_pending_ = checked(signalfd(-1, &action.sa_mask, 0));
    // Of two pending signals, a real-time one is delivered last.
    checked(sigaction(SIGRTMIN, &action, nullptr));

    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGRTMIN;
    event._sigev_un._tid = gettid();
    checked(timer_create(CLOCK_MONOTONIC, &event, &timer_));
    collector_ = std::thread{[this, &heap] { collect_on_request(heap); }};
}

Freezer::~Freezer() {
    eventfd_write(requested_, quit);
    collector_.join();
    timer_delete(timer_);
    for (const int descriptor : {stop_pending_, requested_, finished_}) {
        close(descriptor);
    }
}

void Freezer::collect_on_request(tenure::Heap& heap) const {
    eventfd_t request = 0;
    for (unsigned count = 1; eventfd_read(requested_, &request) == 0 && request != quit; ++count) {
        if (count % 8 == 0) {
            heap.collect();
        } else {
            heap.collect_young();
        }
        eventfd_write(finished_, 1);
    }
}

void Freezer::set_timer(std::chrono::nanoseconds delay) {
    fired_ = false;
    stops_ = 0;
    const std::chrono::seconds whole = duration_cast<std::chrono::seconds>(delay);
    const itimerspec once{{}, {whole.count(), (delay - whole).count()}};
    checked(timer_settime(timer_, 0, &once, nullptr));
}

void Freezer::on_timer(int number) {
    Freezer& self = *instance;
    if (!self.fired_.exchange(true)) {
        if (!self.inside || tenure::detail::own_block().busy) {
            return;
        }
        eventfd_write(self.requested_, collect);
    }
    pollfd awaited[] = {{self.finished_, POLLIN, 0}, {self.stop_pending_, POLLIN, 0}};
    while (poll(awaited, 2, -1) <= 0) {
    }
    if (awaited[0].revents != 0) {
        eventfd_t count = 0;
        eventfd_read(self.finished_, &count);
    } else {
        ++self.stops_;
        raise(number);
    }
}

} // namespace sweep
