#include "libgc/marking.hpp"

#include "os/stopwatch.hpp"

namespace tenure::detail::libgc {

Marking::Marking(HeapParts& heap, bool is_partial, Cause cause) : heap_{heap}, cause_{cause} {
    outcome_.was_partial = is_partial;
    outcome_.used_at_start = heap.spans.used_bytes();
    tracer_.forget(!is_partial);
    heap.dirty.take_page_count();
    heap.reporter.begin_collection();
}

bool Marking::pause(const Effort& effort, Address top) {
    tracer_.rest();
    if (phase_start_) {
        report_phase(Event::Kind::phase);
        phase_start_.reset();
    }
    // Once for each pause: Crystal takes a lock here that its root hook releases.
    if (client.start_callback != nullptr) {
        client.start_callback();
    }
    heap_.references.toggles.ask_client();

    bool is_complete = false;
    Duration time_to_stop{};
    Reporter::Mark end;
    const auto stopped = [&] {
        announce(Milestone::before_stop);
        pause_start_ = heap_.reporter.mark();
        heap_.threads.stop_others();
        time_to_stop = Clock::now() - pause_start_.time;
        announce(Milestone::after_stop);
        is_complete = run_stopped(effort, top);
        announce(Milestone::before_resume);
        end = heap_.reporter.mark(); // first, since a thread that wakes may take this processor
        heap_.threads.resume_others();
        announce(Milestone::after_resume);
    };
    heap_.roots.with_modules([&stopped] { stopped(); });

    const bool is_whole =
        !outcome_.was_partial && (is_complete || effort.extent == Effort::to_the_end);
    const Activity activity = pause_count_ != 0 ? Activity::pause_remark
                              : is_whole        ? Activity::pause_full
                                                : Activity::pause_initial_mark;
    HeapEvent event = heap_.reporter.event(Event::Kind::pause, activity,
                                           activity == Activity::pause_full ? cause_ : Cause::none,
                                           pause_start_, end);
    event.time_to_stop = time_to_stop;
    event.set_steps(std::exchange(steps_, {}));
    heap_.reporter.publish(event);
    outcome_.cost += event.duration;
    ++pause_count_;
    return is_complete;
}

bool Marking::run_stopped(const Effort& effort, Address top) {
    Stopwatch watch;
    pause_marker = &tracer_.lead();
    if (pause_count_ == 0) {
        announce(Milestone::mark_start);
        if (!outcome_.was_partial) {
            clear_marks();
        }
    }
    shade_roots(top);
    const bool is_complete = effort.extent != Effort::roots_only && trace(effort);
    tracer_.lead().hand_over();
    steps_.add(Step::mark, watch.lap());
    if (is_complete) {
        complete();
        steps_.add(Step::process_references, watch.lap());
        announce(Milestone::mark_end);
    }
    pause_marker = nullptr;
    return is_complete;
}

void Marking::clear_marks() {
    const ArenaView& arena = heap_.arena;
    GreyStack always_scanned;
    heap_.spans.for_each([&](BlockIndex span) {
        heap_.spans.whiten(span);
        if (kinds[arena.format(span).kind].is_always_scanned) {
            for (BlockIndex block = span; block < span + arena.state(span).blocks; ++block) {
                always_scanned.push_back(Grey::written(arena.extent_of(block, 1)));
            }
        }
    });
    tracer_.pool.put(always_scanned);
    heap_.spans.forget_marked_bytes();
    heap_.references.begin_review();
}

void Marking::shade_roots(Address top) {
    Marker& marker = tracer_.lead();
    outcome_.root_bytes = heap_.roots.shade(marker);
    // Before the stacks, since the hook may say where they end.
    if (GC_push_other_roots != nullptr) {
        GC_push_other_roots();
    }
    outcome_.root_bytes += heap_.threads.shade_stacks(top, heap_.arena, heap_.roots, marker);
    for (const JoinableThread& thread : heap_.joinable_threads) {
        marker.shade(address_of(thread.result), Reach::anywhere);
    }
    heap_.references.shade_roots(marker);
    tracer_.call_all_procedures();
}

bool Marking::trace(const Effort& effort) {
    if (outcome_.was_partial || pause_count_ != 0) {
        heap_.dirty.gather_in_pause(tracer_.pool);
    }
    // Without tracking, no later pause could be any shorter.
    const bool is_brief = effort.extent == Effort::briefly && heap_.dirty.is_tracking();
    // Another pause would have to do all of the above again.
    const Instant now = Clock::now();
    const Instant deadline = now + std::max(effort.budget, now - pause_start_.time);
    const auto trace_all = [&] {
        return is_brief ? tracer_.trace_alone([deadline] { return Clock::now() > deadline; })
                        : tracer_.trace_with_helpers([&effort] {
                              return effort.should_stop != nullptr && effort.should_stop() != 0;
                          });
    };
    // The review comes late, when most entries are settled. It shades the finalizers' data.
    return trace_all() && heap_.references.review(SIZE_MAX, tracer_.lead()) && trace_all();
}

void Marking::complete() {
    Marker& marker = tracer_.lead();
    heap_.references.process(tracer_);
    for (ClientThread& thread : heap_.threads.all()) {
        thread.lists.reported_frees = thread.lists.freed_bytes();
        thread.lists.for_each_object([&](Address object) {
            const Place place = heap_.arena.locate(object);
            if (!place) {
                abort_client("a free list is corrupt: was an object written after GC_free?");
            }
            marker.blacken(place);
        });
    }
    kinds.empty_chain_arrays();

    const MarkedBytes marked = tracer_.take_marked_bytes();
    outcome_.used_at_end = heap_.spans.used_bytes();
    heap_.spans.end_marking(marked.total());
    heap_.sweeper.begin();
    outcome_.live = heap_.spans.used_bytes();
    outcome_.live_without_pointers = marked.pointer_free;
    if (BackgroundMarker* const background = tracer_.background()) {
        outcome_.cost += background->take_busy_time() * background->markers().size();
    }
    // Most of those pages have cost the program a fault.
    outcome_.cost += heap_.dirty.take_page_count() * std::chrono::microseconds{1};
}

void Marking::continue_in_background() {
    phase_start_ = heap_.reporter.mark();
    tracer_.background()->mark();
    report_phase(Event::Kind::phase_start);
}

void Marking::report_phase(Event::Kind kind) {
    const Activity activity = pause_count_ == 1 ? Activity::mark : Activity::preclean;
    const Reporter::Mark end = kind == Event::Kind::phase ? heap_.reporter.mark() : *phase_start_;
    heap_.reporter.publish(heap_.reporter.event(kind, activity, Cause::none, *phase_start_, end));
}

void Marking::assist(Duration duration) {
    const Instant start = Clock::now();
    const Instant deadline = start + duration;
    const BackgroundMarker& background = *tracer_.background();
    const auto is_over = [&] { return background.is_resting() || Clock::now() > deadline; };
    // Between two rounds there is nothing to do, but to allocate would only make more work.
    for (os::Backoff backoff; !is_over(); backoff.wait()) {
        tracer_.lead().work([&is_over] { return is_over(); });
    }
    const Duration took = Clock::now() - start;
    outcome_.cost += took;
    heap_.reporter.count_assist(took);
}

} // namespace tenure::detail::libgc
