#include "heap/recorder.hpp"

#include "heap/heap_thread.hpp"
#include "os/work_probe.hpp"
#include "threads/threads.hpp"

#include <algorithm>

namespace tenure::detail {

void Recorder::Durations::add(Duration duration) {
    total += duration.count();
    raise_to(longest, duration.count());
    ++count;
}

void Recorder::count_delay(Activity sort, Duration duration) {
    if (sort == Activity::allocation_assist || sort == Activity::allocation_pacing) {
        pacing_.add(duration);
    }
    const auto index = std::ranges::find(delay_sorts, sort) - delay_sorts.begin();
    unreported_delays_.at(static_cast<std::size_t>(index)).add(duration);
}

// A delay that is being counted meanwhile may be split between this sum and the next.
void Recorder::report_delays() {
    for (std::size_t index = 0; index < delay_sorts.size(); ++index) {
        Durations& delays = unreported_delays_[index];
        if (const std::uint64_t count = delays.count.exchange(0); count != 0) {
            const Mark now = mark();
            HeapEvent sum =
                event(Event::Kind::delays, count, delay_sorts[index], Cause::none, now, now);
            sum.duration = Duration{delays.total.exchange(0)};
            sum.longest = Duration{delays.longest.exchange(0)};
            sink_(sum);
        }
    }
}

void Recorder::add_scopes_to(Stats& stats) const {
    threads_.for_each([&](Mutator& thread) {
        const ScopeTally& tally = HeapThread::of(thread).scope_tally;
        stats.scope_count += tally.count.get();
        stats.scope_freed_bytes += tally.freed_bytes.get();
        stats.scope_escaped_bytes += tally.escaped_bytes.get();
    });
}

void Recorder::report_scopes() {
    Stats totals;
    add_scopes_to(totals);
    const std::uint64_t count = reported_scopes_.count.catch_up(totals.scope_count);
    const std::uint64_t freed = reported_scopes_.freed_bytes.catch_up(totals.scope_freed_bytes);
    const std::uint64_t escaped =
        reported_scopes_.escaped_bytes.catch_up(totals.scope_escaped_bytes);
    if (count != 0 || freed != 0 || escaped != 0) {
        const Mark now = mark();
        HeapEvent sum = event(Event::Kind::scopes, count, Activity::scopes, Cause::none, now, now);
        sum.used_before = freed + escaped;
        sum.used_after = escaped;
        sink_(sum);
    }
}

void Recorder::report_sums() {
    report_delays();
    report_scopes();
}

void Recorder::publish(const HeapEvent& event) {
    sink_(event);
    if (event.kind == Event::Kind::cycle || (event.ends_stop && event.reason != Cause::none)) {
        report_sums();
    }
}

void Recorder::set_budgets(std::size_t eden, std::size_t survivor, std::size_t old) {
    eden_budget_ = eden;
    survivor_budget_ = survivor;
    old_budget_ = old;
}

// The collector's budgets may overlap, since eden can borrow room that the old generation has not
// used yet. The capacities that are reported must not, so the free memory is shared out in turn.
HeapUse Recorder::use() const {
    const Regions::Usage usage = regions_.usage();
    HeapUse use;
    use.eden.used = usage.young - usage.survivor;
    use.survivor.used = usage.survivor;
    use.old.used = usage.old;
    use.humongous_bytes = usage.humongous_taken;
    use.old_region_bytes = usage.old_taken - usage.humongous_taken;
    use.metaspace_bytes = metaspace_bytes() + types_.bytes();

    const bool budgeted = eden_budget_ != 0;
    std::size_t room =
        minus_or_zero(budgeted ? regions_.max_bytes() : regions_.committed_bytes(), usage.total());
    const auto grant = [&](HeapUse::Space& space, std::size_t wanted) {
        const std::size_t spare = std::min(room, minus_or_zero(wanted, space.used));
        space.capacity = space.used + spare;
        room -= spare;
    };
    grant(use.survivor, survivor_budget_);
    grant(use.eden, eden_budget_);
    grant(use.old, budgeted ? old_budget_.load() : usage.old_taken);
    use.eden.capacity += budgeted ? 0 : room;
    return use;
}

Recorder::Mark Recorder::mark() const {
    probe<&WorkProbe::mark_boundary>();
    Mark now{.time = {},
             .use = use(),
             .processor = measures_processor_ ? os::processor_times() : os::ProcessorTimes{}};
    now.time = Clock::now();
    return now;
}

HeapEvent Recorder::event(Event::Kind kind, std::uint64_t id, Activity activity, Cause cause,
                          const Mark& start, const Mark& end) const {
    HeapEvent event{kind, activity, cause};
    if (kind == Event::Kind::pause || kind == Event::Kind::phase) {
        probe<&WorkProbe::name_phase>(event.name, start.time, end.time);
    }
    event.id = id;
    event.start = start.time - birth_;
    event.duration = end.time - start.time;
    event.before = start.use;
    event.after = end.use;
    event.used_before = used_bytes(start.use);
    event.used_after = used_bytes(end.use);
    event.committed_bytes = regions_.committed_bytes();
    if (start.processor.thread_id != std::thread::id{}) {
        event.user_time = end.processor.user - start.processor.user;
        event.system_time = end.processor.system - start.processor.system;
    }
    if (start.processor.thread_id == end.processor.thread_id) {
        event.thread_time = end.processor.thread - start.processor.thread;
    }
    return event;
}

Stats Recorder::stats() const {
    Stats stats;
    stats.use = use();
    stats.used_bytes = used_bytes(stats.use);
    stats.committed_bytes = regions_.committed_bytes();
    stats.max_bytes = regions_.max_bytes();
    add_scopes_to(stats);
    stats.allocated_bytes = allocated_ + stats.scope_freed_bytes;
    stats.young_collections = young_collections_;
    stats.old_collections = old_collections_;
    stats.pause_count = pauses_.count;
    stats.max_pause = Duration{pauses_.longest};
    stats.total_pause = Duration{pauses_.total};
    stats.max_checkpoint = Duration{checkpoints_.longest};
    stats.stall_count = stalls_.count;
    stats.max_stall = Duration{stalls_.longest};
    stats.total_stall = Duration{stalls_.total};
    stats.total_pacing = Duration{pacing_.total};
    stats.types_defined = types_.defined_count();
    stats.types_unloaded = types_.unloaded_count();
    stats.unloaded_type_bytes = types_.unloaded_bytes();
    return stats;
}

} // namespace tenure::detail
