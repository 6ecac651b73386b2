#include "libgc/collector.hpp"

#include "os/clean_stack.hpp"
#include "os/output.hpp"
#include "os/own_stack.hpp"
#include "os/uncancelled.hpp"

#include <cstring>

namespace tenure::detail::libgc {

namespace {

using std::chrono::microseconds;

/// After this many pauses, the program is writing pages more quickly than they are rescanned.
constexpr unsigned pauses_before_throttling = 3;
constexpr microseconds shortest_assist{50};
constexpr microseconds longest_assist{500};

} // namespace

template <class Work>
void Collector::run(Work work) {
    if (top_ != 0) {
        return;
    }
    // Writing a log is a cancellation point, and a half-done collection could not be recovered
    // from.
    const os::Uncancelled uncancelled;
    with_registers_saved([&](Address top) {
        top_ = top;
        work();
        top_ = 0;
    });
    // The marker's frames were full of pointers, which would be roots in the next pause.
    if (std::exchange(has_paused_, false)) {
        os::scrub_below(os::own_stack(address_of(__builtin_frame_address(0))), 16 * kib);
    }
}

void Collector::step(std::size_t bytes, std::size_t count) {
    run([&] {
        if (heap_.sweeper.has_work()) {
            heap_.sweeper.step();
        } else {
            heap_.size.trim_a_little(pacer_.goal(heap_.size.wishes()));
        }
        if (GC_dont_gc != 0) {
            return;
        }
        if (heap_.config.gc_stress_interval != 0) {
            stress(count);
        }
        if (!marking_ && is_due(bytes) && client.should_stop() == 0) {
            begin_automatically(pacer_.wants_partial(), Cause::allocation_failure);
        }
        if (marking_) {
            advance(pacer_.debt_for(bytes, heap_.spans.used_bytes() + bytes, heap_.size.wishes()));
        }
    });
}

bool Collector::is_due(std::size_t bytes) const {
    if (client.no_automatic_collection != 0) {
        return false;
    }
    const std::size_t used = heap_.spans.used_bytes() + bytes;
    const std::size_t trigger = pacer_.trigger(heap_.size.wishes());
    // Objects with finalizers often hold what is scarcer than memory.
    const std::size_t fresh = minus_or_zero(used, pacer_.live_bytes());
    const std::size_t finalizers = heap_.references.finalization.new_count();
    return used >= trigger ||
           (finalizers > 500 && fresh / finalizers < client.bytes_per_finalizer &&
            heap_.spans.spare_bytes() == 0 && fresh > (trigger - pacer_.live_bytes()) / 2);
}

void Collector::stress(std::size_t count) {
    // A runtime may install its hooks before they can be called: threaded Crystal does.
    constexpr std::size_t start_up_bytes = 64 * kib;
    if (heap_.spans.allocated_bytes() < start_up_bytes ||
        (stress_count_ += count) < heap_.config.gc_stress_interval) {
        return;
    }
    stress_count_ = 0;
    marking_ ? void(pause({Marking::Effort::to_the_end}))
             : begin_automatically(GC_gc_no % 4 != 0, Cause::stress);
}

bool Collector::can_mark_concurrently() {
    if (may_track_ && !heap_.dirty.is_tracking()) {
        distrust_marks();
        if (const auto refusal = heap_.dirty.start(); refusal.step != nullptr) {
            may_track_ = false;
            heap_.reporter.note("gc", os::text("Marking in pauses: no write tracking (%s: %s)",
                                               refusal.step, std::strerror(refusal.error)));
        }
    }
    return may_track_ && may_start_threads_;
}

void Collector::give_up_threads(const std::exception& error) {
    may_start_threads_ = false;
    heap_.reporter.note("gc", std::string{"Marking in pauses: "} + error.what());
}

void Collector::start_helpers() {
    // A small program keeps its single thread, which some need.
    constexpr std::size_t worthwhile_bytes = 8 * mib;
    try {
        if (may_start_threads_ && heap_.spans.used_bytes() > worthwhile_bytes) {
            heap_.tracer->start_helpers(heap_.config.parallel_gc_threads);
        }
    } catch (const std::system_error& error) {
        give_up_threads(error);
    }
}

void Collector::begin(bool is_partial, Cause cause) {
    heap_.tracer->rest();
    heap_.sweeper.finish();
    if (!std::exchange(has_announced_start_, true)) {
        announce(Milestone::start);
    }
    marking_.emplace(heap_, is_partial, cause);
    marks_are_whole_ = false;
    debt_ = {};
}

void Collector::begin_automatically(bool is_partial, Cause cause) {
    // A finalizer that ran between two pauses could free what a listed mark procedure reads.
    const Finalization& finalization = heap_.references.finalization;
    if (!can_mark_concurrently() ||
        (finalization.has_kept_procedures() && finalization.has_due())) {
        begin(false, cause);
        pause({Marking::Effort::to_the_end});
        return;
    }
    is_partial = is_partial && marks_are_whole_;
    begin(is_partial, cause);
    const bool may_fit =
        !is_partial && pacer_.expects_little_work() && cause == Cause::allocation_failure;
    pause(may_fit ? brief_effort() : Marking::Effort{Marking::Effort::roots_only});
}

Marking::Effort Collector::brief_effort() const {
    Duration budget = microseconds{700};
    if (GC_time_limit != unlimited_time) {
        budget = std::chrono::milliseconds{GC_time_limit} + Duration{client.time_limit_nanos};
    }
    // Throttling cannot slow a thread that writes much and seldom allocates. It must end somehow.
    const unsigned patience = 7 + static_cast<unsigned>(std::max(client.prior_attempts, 0));
    const std::size_t doublings = minus_or_zero(marking_->pause_count(), patience);
    if (doublings > 16) {
        return {Marking::Effort::to_the_end};
    }
    return {Marking::Effort::briefly, budget * (1 << doublings)};
}

bool Collector::pause(const Marking::Effort& effort) {
    if (effort.extent == Marking::Effort::to_the_end || !heap_.dirty.is_tracking()) {
        start_helpers();
    }
    has_paused_ = true;
    const bool was_concurrent = marking_->pause_count() != 0;
    is_pausing_ = true;
    const bool is_complete = marking_->pause(effort, top_);
    is_pausing_ = false;
    if (is_complete) {
        if (was_concurrent && !heap_.dirty.is_tracking()) {
            heap_.reporter.note_collection(
                "gc", "Write tracking was lost, so the pause read all marked objects again");
        }
        end();
        return true;
    }
    if (effort.extent == Marking::Effort::to_the_end) {
        distrust_marks();
        return false;
    }
    try {
        heap_.tracer->start_background(heap_.config.conc_gc_threads);
    } catch (const std::system_error& error) {
        give_up_threads(error);
        return pause({Marking::Effort::to_the_end});
    }
    marking_->continue_in_background();
    return false;
}

void Collector::advance(Duration debt) {
    debt_ += debt;
    if (marking_->pause_count() >= pauses_before_throttling) {
        debt_ = std::max<Duration>(debt_, longest_assist);
    }
    Tracer& tracer = *heap_.tracer;
    const BackgroundMarker& background = *tracer.background();
    do {
        if (background.is_precleaning() || background.is_resting()) {
            constexpr std::size_t entries_per_step = 4096;
            const bool is_reviewed = heap_.references.review(entries_per_step, tracer.lead());
            tracer.lead().hand_over();
            if (background.is_resting()) {
                if (is_reviewed && pause(brief_effort())) {
                    return;
                }
                debt_ -= std::min<Duration>(debt_, shortest_assist);
                continue;
            }
        }
        if (debt_ >= shortest_assist) {
            const Duration slice = std::min<Duration>(debt_, longest_assist);
            marking_->assist(slice);
            debt_ -= slice;
        }
    } while (debt_ >= shortest_assist);
}

void Collector::end() {
    const Pacer::Outcome outcome = marking_->outcome();
    marking_.reset();
    marks_are_whole_ = !std::exchange(must_distrust_, false) &&
                       !heap_.references.finalization.has_kept_procedures();
    pacer_.note(outcome, heap_.size.wishes());
    if (BackgroundMarker* const background = heap_.tracer->background();
        background != nullptr && !pacer_.wants_partial() && heap_.config.gc_stress_interval == 0) {
        background->unprotect();
    }
    ++GC_gc_no;
    totals = {.allocated_before = heap_.spans.allocated_bytes(),
              .reclaimed_last = outcome.used_at_end - outcome.live,
              .reclaimed_before = totals.reclaimed_before + totals.reclaimed_last,
              .cost = totals.cost + outcome.cost};
    heap_.reporter.note_collection("gc,heap", os::text("%s marking, live %zuK, goal %zuK",
                                                       outcome.was_partial ? "Partial" : "Full",
                                                       outcome.live / kib,
                                                       pacer_.goal(heap_.size.wishes()) / kib));
    heap_.reporter.end_collection(outcome.was_partial);

    announce(Milestone::reclaim_start);
    heap_.references.finalization.report_to_client();
    if (heap_.config.gc_stress_interval != 0) {
        heap_.sweeper.finish(); // so that the dead are poisoned at once
    }
    announce(Milestone::reclaim_end);
    has_announced_start_ = false;
    announce(Milestone::end);
}

bool Collector::collect(Cause cause, StopFunction should_stop) {
    bool is_complete = false;
    run([&] {
        if (GC_dont_gc != 0 || should_stop() != 0) {
            return;
        }
        // A running marking has marked objects that have died since.
        distrust_marks();
        begin(false, cause);
        is_complete = pause({Marking::Effort::to_the_end, {}, should_stop});
        heap_.sweeper.finish();
        heap_.size.trim(pacer_.goal(heap_.size.wishes()), SIZE_MAX);
    });
    return is_complete;
}

void Collector::start() {
    run([&] {
        if (!marking_ && GC_dont_gc == 0) {
            begin_automatically(false, Cause::explicit_request);
        }
    });
}

bool Collector::help(Duration duration) {
    step(0, 0);
    run([&] {
        if (marking_ && GC_dont_gc == 0) {
            advance(std::max<Duration>(duration, shortest_assist));
        }
    });
    return marking_ && GC_dont_gc == 0;
}

bool Collector::sweep_more() {
    bool has_swept = false;
    run([&] {
        has_swept = heap_.sweeper.has_work();
        heap_.sweeper.step();
    });
    return has_swept;
}

void Collector::distrust_marks() {
    marks_are_whole_ = false;
    if (is_pausing_) {
        must_distrust_ = true; // a hook has called, so the marking is still in use
    } else if (marking_) {
        heap_.tracer->rest();
        marking_.reset();
    }
}

void Collector::note_fork() {
    marking_.reset();
    marks_are_whole_ = false;
    heap_.dirty.stop();
    heap_.tracer = new Tracer{heap_.arena, heap_.dirty};
    may_start_threads_ = true;
}

} // namespace tenure::detail::libgc
