#include "report/jdk8_parser.hpp"

#include "report/fields.hpp"
#include "report/jdk8_messages.hpp"

#include <array>
#include <utility>

namespace tenure::report {
namespace {

std::string_view collector_in_flags(std::string_view flags) {
    // ParNew comes after CMS, which implies its flag.
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> collectors{{
        {"+UseConcMarkSweepGC", "CMS"},
        {"+UseG1GC", "G1"},
        {"+UseSerialGC", "Serial"},
        {"+UseParallel", "Parallel"},
        {"+UseShenandoahGC", "Shenandoah"},
        {"+UseParNewGC", "ParNew"},
    }};
    for (const auto& [flag, collector] : collectors) {
        if (contains(flags, flag)) {
            return collector;
        }
    }
    return {};
}

} // namespace

Jdk8Parser::Jdk8Parser(EventSink sink, UnreadLines& unread)
    : sink_{std::move(sink)}, unread_{unread}, records_{[this](const Record& record) {
                                                            read_record(record);
                                                        },
                                                        unread} {}

void Jdk8Parser::read(const Line& line) {
    read_header(line.text);
    // Where Shenandoah gives the start of each step a record, the other is stamped as it ends.
    stamps_at_ends_ |= contains(line.text, ", start]");
    // G1's sizes may share a line with the end of their pause, which must be read first.
    Line piece = line;
    if (const std::size_t end = line.text.find("][Eden: "); end != line.text.npos) {
        piece.text = line.text.substr(0, end + 1);
        read_piece(piece);
        piece.text = line.text.substr(end + 1);
    }
    read_piece(piece);
}

void Jdk8Parser::read_piece(const Line& line) {
    if (pause_ && !records_.inside_record()) {
        pause_->read_g1_detail(line.text);
    } else if (contains(line.text, "[Eden: ")) {
        unread_.add(Excerpt{line});
    }
    records_.read(line);
}

void Jdk8Parser::read_header(std::string_view line) {
    if (contains(line, "GC log file created")) {
        rotated_ = true;
    } else if (line.starts_with("CommandLine flags:")) {
        if (!std::exchange(rotated_, false)) {
            finish();
            young_generation_ = {};
            stamps_at_ends_ = false;
            collector_ = collector_in_flags(line);
            Event launch;
            launch.kind = Event::Kind::launch;
            emit(launch);
        } else if (collector_.empty()) {
            collector_ = collector_in_flags(line);
        }
    }
}

void Jdk8Parser::read_record(const Record& record) {
    std::string_view text = record.text;
    if (opens_pause(text)) {
        flush();
        pause_.emplace(record);
        cpu_times_due_ = true;
    } else if (opens_concurrent_phase(text)) {
        read_concurrent(record);
    } else if (take(text, "Times: ") && std::exchange(cpu_times_due_, false)) {
        flush();
        if (const auto times = take_cpu_times(text)) {
            emit(*times);
        }
    }
}

void Jdk8Parser::read_concurrent(const Record& record) {
    const auto seconds = phase_seconds(record.text);
    if (!seconds) {
        return;
    }
    Event phase;
    phase.kind = Event::Kind::phase;
    phase.seconds = *seconds;
    // G1's thread can write between a pause and its details. The phase then goes without its
    // time, which would be out of order.
    if (!pause_ || !pause_->awaits_g1_details()) {
        flush();
        phase.end = record.stamp;
    }
    if (is_shenandoahs(record.text)) {
        collector_ = "Shenandoah";
        phase.name = title_of(record.text);
        phase.heap = first_change_in(record.text);
        move_stamp_to_end(phase);
    } else {
        collector_ = record.text.starts_with("GC") ? "G1" : "CMS";
        cpu_times_due_ &= collector_ == "G1";
        phase.name = concurrent_name(record.text);
    }
    emit(phase);
}

/// The young generation only suggests a collector: CMS can run with DefNew, and ParNew without CMS.
void Jdk8Parser::identify_collector(std::string_view proven, std::string_view young_generation) {
    if (!young_generation.empty()) {
        const bool changed = !young_generation_.empty() && young_generation != young_generation_;
        young_generation_ = young_generation;
        if (collector_.empty() || changed) {
            collector_ = generation_at(young_generation)->collector;
        }
    }
    if (!proven.empty()) {
        collector_ = proven == "Serial" && young_generation_ == "ParNew" ? "ParNew" : proven;
    }
}

void Jdk8Parser::move_stamp_to_end(Event& event) const {
    if (stamps_at_ends_ && collector_ == "Shenandoah") {
        return;
    }
    for (std::optional<double>* reading : {&event.end.uptime, &event.end.since_epoch}) {
        if (*reading) {
            **reading += event.seconds;
        }
    }
}

void Jdk8Parser::flush() {
    const std::optional<Jdk8Pause> pause = std::exchange(pause_, {});
    if (!pause) {
        return;
    }
    Event event = pause->event();
    identify_collector(event.collector, pause->young_generation());
    move_stamp_to_end(event);
    emit(std::move(event));
    for (const Event& part : pause->parts()) {
        emit(part);
    }
}

void Jdk8Parser::finish() {
    records_.abandon();
    flush();
}

void Jdk8Parser::emit(Event event) {
    event.collector = collector_;
    sink_(event);
}

} // namespace tenure::report
