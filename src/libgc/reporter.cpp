#include "libgc/reporter.hpp"

#include "observe/log_text.hpp"
#include "os/output.hpp"

namespace tenure::detail::libgc {

Reporter::Reporter(const Config& config, const Spans& spans, const HeapSize& size)
    : config_{config}, spans_{spans}, size_{size} {
    if (!config.logs.empty()) {
        log_.emplace(config, Duration{});
    }
    if (config.has_legacy_log()) {
        legacy_log_.emplace(config, Duration{});
    }
    start_sampling();
}

void Reporter::start_sampling() {
    if (config_.use_perf_data && sampler_ == nullptr) {
        const CounterSource source{[this] { return stats(); },
                                   [this] { return Clock::now() - birth_; },
                                   [] { return std::size_t{0}; }};
        sampler_ = PerfSampler::start({config_, source, tally_});
    }
}

void Reporter::note_fork() {
    if (sampler_ != nullptr) {
        sampler_.release()->leave_to_parent();
    }
    std::construct_at(&totals_lock_);
    ForkPlan plan;
    tally_.prepare_fork(plan);
    plan.finish(true);
}

HeapUse Reporter::use() const {
    HeapUse use;
    use.old.used = spans_.used_bytes();
    use.old.capacity = std::max(size_.bytes(), use.old.used);
    return use;
}

Stats Reporter::stats() const {
    const std::lock_guard lock{totals_lock_};
    Stats stats = totals_;
    stats.use = use();
    stats.used_bytes = stats.use.old.used;
    stats.committed_bytes = spans_.committed_bytes();
    stats.max_bytes = size_.limit();
    stats.allocated_bytes = spans_.allocated_bytes();
    return stats;
}

Reporter::Mark Reporter::mark() const {
    return {Clock::now(), use(),
            log_ || legacy_log_ ? os::processor_times() : os::ProcessorTimes{}};
}

HeapEvent Reporter::event(Event::Kind kind, Activity activity, Cause cause, const Mark& start,
                          const Mark& end) const {
    HeapEvent event{kind, activity, cause};
    event.id = started_count_ - 1;
    event.generation =
        activity == Activity::pause_full ? Event::Generation::whole : Event::Generation::old;
    event.start = start.time - birth_;
    event.duration = end.time - start.time;
    event.before = start.use;
    event.after = end.use;
    event.used_before = start.use.old.used;
    event.used_after = end.use.old.used;
    event.committed_bytes = end.use.old.capacity;
    event.user_time = end.processor.user - start.processor.user;
    event.system_time = end.processor.system - start.processor.system;
    event.ends_stop = kind == Event::Kind::pause;
    return event;
}

void Reporter::begin_collection() {
    ++started_count_;
    start_sampling();
}

void Reporter::publish(const HeapEvent& event) {
    if (event.kind == Event::Kind::pause) {
        const std::lock_guard lock{totals_lock_};
        ++totals_.pause_count;
        totals_.total_pause += event.duration;
        totals_.max_pause = std::max(totals_.max_pause, event.duration);
    }
    tally_.on_event(event);
    if (log_) {
        log_->on_event(event);
    }
    if (legacy_log_) {
        legacy_log_->on_event(event);
    }
}

void Reporter::note(std::string_view tags, const std::string& message) {
    if (log_) {
        log_->note(Clock::now() - birth_, tags, message);
    }
}

void Reporter::note_collection(std::string_view tags, const std::string& message) {
    note(tags, os::text("GC(%lu) ", started_count_ - 1) + message);
}

void Reporter::count_assist(Duration duration) {
    ++assists_.count;
    assists_.total += duration;
    assists_.longest = std::max(assists_.longest, duration);
}

void Reporter::end_collection(bool was_partial) {
    const Assists assists = std::exchange(assists_, {});
    if (assists.count != 0) {
        note_collection("gc", os::text("Mark Assists: %zu, total %sms, longest %sms", assists.count,
                                       millis_text(assists.total).c_str(),
                                       millis_text(assists.longest).c_str()));
    }
    const std::lock_guard lock{totals_lock_};
    ++(was_partial ? totals_.young_collections : totals_.old_collections);
    totals_.stall_count += assists.count;
    totals_.total_stall += assists.total;
    totals_.max_stall = std::max(totals_.max_stall, assists.longest);
}

} // namespace tenure::detail::libgc
