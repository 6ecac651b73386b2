#pragma once

#include <tenure/tenure.hpp>

#include <chrono>
#include <csignal>
#include <ctime>
#include <thread>

namespace sweep {

/// Holds the thread that makes it at an arbitrary instruction for a whole collection by another
/// thread. A timer's handler waits until the stop signal is pending, and returns with its own
/// signal pending too. So each stop finds the registers of that instruction, however short the call
/// that it is in, and none depends on how the system schedules the threads.
class Freezer {
public:
    explicit Freezer(tenure::Heap& heap);
    ~Freezer();
    Freezer(const Freezer&) = delete;
    Freezer& operator=(const Freezer&) = delete;

    /// After `delay`, there is one collection if the thread is then `inside` and can be stopped.
    void set_timer(std::chrono::nanoseconds delay);
    [[nodiscard]] bool has_fired() const { return fired_; }

    /// How often that collection stopped the thread by signal.
    [[nodiscard]] unsigned stops() const { return stops_; }

    std::atomic<bool> inside{false};

private:
    static void on_timer(int number);
    void collect_on_request(tenure::Heap& heap) const;

    static inline Freezer* instance = nullptr;

    int stop_pending_ = -1; ///< descriptors, since a handler can wait for several of those
    int requested_ = -1;
    int finished_ = -1;
    timer_t timer_{};
    std::atomic<bool> fired_{false};
    std::atomic<unsigned> stops_{0};
    std::thread collector_;
};

} // namespace sweep
