#include "libgc/background_marker.hpp"

#include "os/stopwatch.hpp"

namespace tenure::detail::libgc {

BackgroundMarker::BackgroundMarker(const ArenaView& arena, GreyPool& pool,
                                   ProcedureCalls& procedures, DirtyPages& dirty, unsigned threads)
    : pool_{pool}, dirty_{dirty}, workers_{threads, "tenure-mark"} {
    for (unsigned worker = 0; worker < threads; ++worker) {
        markers_.emplace_back(arena, pool, procedures);
    }
    thread_.start();
}

void BackgroundMarker::begin(Job job) {
    bring_to_rest();
    if (placement_.avoid_only(os::Placement::current_processor())) {
        placement_.place(thread_, 1);
    }
    is_precleaning_ = false;
    job_ = job;
    os::wake_all(job_);
}

void BackgroundMarker::mark() { begin(marking); }
void BackgroundMarker::unprotect() { begin(unprotecting); }

void BackgroundMarker::bring_to_rest() {
    must_rest_ = true;
    for (os::Backoff backoff; !is_resting();) {
        backoff.wait();
    }
    must_rest_ = false;
}

void BackgroundMarker::serve() {
    for (;;) {
        while (is_resting()) {
            os::wait_while_equal(job_, rest);
        }
        Stopwatch watch;
        job_ == marking ? mark_in_rounds() : dirty_.unprotect_all();
        busy_ += watch.lap();
        job_ = rest;
    }
}

bool BackgroundMarker::mark_round() {
    if (must_rest_ || !dirty_.gather_and_protect(pool_)) {
        return false;
    }
    workers_.run(
        [&](unsigned worker) { markers_[worker].work([&] { return must_rest_.load(); }); });
    return true;
}

void BackgroundMarker::mark_in_rounds() {
    constexpr std::chrono::microseconds short_enough{300};
    Stopwatch watch;
    // The first round has no bearing on how quickly the written pages can be caught up with.
    if (!mark_round() || watch.lap() < short_enough) {
        return;
    }
    is_precleaning_ = true;
    for (Duration last = std::chrono::hours{1}; mark_round();) {
        const Duration took = watch.lap();
        if (took < short_enough || took > last * 7 / 8) {
            return;
        }
        last = took;
    }
}

} // namespace tenure::detail::libgc
