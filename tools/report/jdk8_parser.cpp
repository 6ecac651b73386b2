#include "report/jdk8_parser.hpp"

#include "report/decorators.hpp"
#include "report/fields.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace tenure::report {
namespace {

// Real records stay far below these, which bound the memory that a damaged log takes.
constexpr std::size_t deepest_record = 8;
constexpr std::size_t longest_record = 16 << 10;

bool opens_pause(std::string_view record) {
    return record.starts_with("Full GC") || record.starts_with("GC--") ||
           (record.starts_with("GC ") && !record.starts_with("GC ref-proc") &&
            !record.starts_with("GC Worker"));
}

/// The duration that ends a record: ", 0.0059 secs", or CMS's ": 0.003/0.009 secs".
std::optional<double> closing_seconds(std::string_view record) {
    if (take_last_word(record) != "secs") {
        return {};
    }
    std::string_view number = record.substr(record.find_last_of(" /") + 1);
    return take_number(number);
}

std::optional<Change> last_change_in(std::string_view record) {
    const std::size_t arrow = record.rfind("->");
    if (arrow == record.npos) {
        return {};
    }
    record.remove_prefix(record.find_last_of(" -", arrow - 1) + 1);
    return take_change(record);
}

std::optional<Change> change_after(std::string_view line, std::string_view label) {
    line.remove_prefix(std::min(line.find(label), line.size()));
    return take(line, label) ? take_change(line) : std::nullopt;
}

/// With its parentheses. It may have a pair of its own, as "(System.gc())" does.
std::string_view cause_in(std::string_view record) {
    take(record, "Full ");
    if (!take(record, "GC pause ") && !take(record, "GC ")) {
        return {};
    }
    const std::size_t close = record.find(')');
    if (!record.starts_with('(') || close == record.npos) {
        return {};
    }
    return record.substr(0, close + (record.substr(close).starts_with("))") ? 2 : 1));
}

/// Gives the pause the name that it has in the unified format.
void name_pause(std::string_view record, Event& pause) {
    using enum Event::Scope;
    const bool old_generation_collected = pause.scope == whole_heap;
    pause.cause = cause_in(record);
    if (record.starts_with("Full GC") || old_generation_collected) {
        pause.name = "Pause Full";
        pause.scope = whole_heap;
    } else if (pause.cause == "(CMS Initial Mark)") {
        pause.name = "Pause Initial Mark";
    } else if (pause.cause == "(CMS Final Remark)" || record.starts_with("GC remark")) {
        pause.name = "Pause Remark";
    } else if (record.starts_with("GC cleanup")) {
        pause.name = "Pause Cleanup";
    } else if (contains(record, "(mixed)")) {
        pause.name = "Pause Mixed";
        pause.scope = mixed;
    } else {
        pause.name = "Pause Young";
        pause.scope = young;
    }
}

/// From "abortable-preclean" to "Concurrent Abortable Preclean".
std::string concurrent_name(std::string_view words) {
    std::string name = "Concurrent ";
    for (const unsigned char letter : words) {
        const int shown = name.back() == ' ' ? std::toupper(letter) : letter;
        name += letter == '-' ? ' ' : static_cast<char>(shown);
    }
    return name;
}

} // namespace

void Jdk8Parser::read(std::string_view line) {
    // The lines in the middle of a pause that lack all of these are tables, or the program's.
    constexpr std::array marks{" secs]", "[GC", "[Full GC", "[ParNew", "[DefNew"};
    if (trimmed(line).starts_with('[') && pause_closed_) {
        read_g1_detail(line);
    }
    if (std::ranges::any_of(marks, [&](const char* mark) { return contains(line, mark); })) {
        read_records(line);
    } else {
        read_header(line);
    }
}

void Jdk8Parser::read_header(std::string_view line) {
    if (contains(line, "GC log file created")) {
        rotated_ = true;
    } else if (line.starts_with("CommandLine flags:")) {
        finish();
        collector_ = contains(line, "+UseConcMarkSweepGC") ? "CMS"
                     : contains(line, "+UseG1GC")          ? "G1"
                     : contains(line, "+UseSerialGC")      ? "Serial"
                     : contains(line, "+UseParallel")      ? "Parallel"
                                                           : "";
        if (!std::exchange(rotated_, false)) {
            Event launch;
            launch.kind = Event::Kind::launch;
            emit(launch);
        }
    }
}

void Jdk8Parser::read_g1_detail(std::string_view line) {
    if (const auto eden = change_after(line, "[Eden: ")) {
        const auto survivors = change_after(line, "Survivors: ");
        const auto heap = change_after(line, "Heap: ");
        if (survivors && heap) {
            collector_ = "G1";
            pause_.heap = heap;
            pause_.young = {eden->before + survivors->before, eden->after + survivors->after, {}};
        }
    } else if (take(line, "   [") && contains(line, ": ")) { // deeper lines divide these further
        const std::string_view name = line.substr(0, line.find(": "));
        line.remove_prefix(name.size() + 2);
        if (const auto millis = take_number(line); millis && line.starts_with(" ms")) {
            emit_part(name, *millis / 1e3);
        }
    }
}

void Jdk8Parser::read_records(std::string_view line) {
    while (!line.empty()) {
        const std::size_t bracket = std::min(line.find_first_of("[]"), line.size());
        const std::string_view text = line.substr(0, bracket);
        if (!open_.empty() && open_.back().size() < longest_record) {
            open_.back() += text;
        }
        line.remove_prefix(bracket);
        if (take(line, "]")) {
            close_record();
        } else if (take(line, "[CMS-concurrent-") || take(line, "[GC concurrent-")) {
            if (const std::size_t close = line.find(']'); close != line.npos) {
                read_concurrent(line.substr(0, close), jdk8_stamp_ending(text));
                line.remove_prefix(close + 1);
            }
        } else if (take(line, "[")) {
            open_record(line, text);
        }
    }
    // Only a pause and its generations span lines: any other open bracket is the program's.
    while (open_.size() > 1 && generation_at(open_.back()) == nullptr &&
           !opens_pause(open_.back())) {
        open_.pop_back();
    }
    if (!open_.empty() && open_.back().size() < longest_record) {
        open_.back() += ' ';
    }
}

void Jdk8Parser::read_concurrent(std::string_view record, const Stamp& stamp) {
    const auto seconds = closing_seconds(record);
    if (!seconds) {
        return;
    }
    finish();
    Event phase;
    phase.kind = Event::Kind::phase;
    phase.name = concurrent_name(record.substr(0, std::min(record.find(':'), record.find("-end"))));
    phase.seconds = *seconds;
    phase.end = stamp;
    emit(phase);
}

void Jdk8Parser::open_record(std::string_view rest, std::string_view before) {
    // With -XX:+CMSScavengeBeforeRemark, a remark has a young pause inside it.
    constexpr std::string_view remark = "GC (CMS Final Remark)";
    const bool within_remark =
        open_.size() == 1 && open_[0].starts_with(remark) && rest.starts_with(remark);
    if (opens_pause(rest) && !within_remark) {
        finish();
        open_.assign(1, {});
        pause_ = {};
        pause_.end = jdk8_stamp_ending(before); // its start, until the duration is known
    } else if (!open_.empty() && open_.size() < deepest_record) {
        open_.emplace_back();
    }
}

void Jdk8Parser::close_record() {
    if (open_.empty() || (open_.size() == 1 && !closing_seconds(open_[0]))) {
        return;
    }
    const std::string record = std::move(open_.back());
    open_.pop_back();
    pause_.failures.concurrent_mode |= contains(record, "(concurrent mode failure)");
    pause_.failures.promotion |= contains(record, "(promotion failed)");
    if (open_.empty()) {
        close_pause(record);
    } else {
        close_inner(record);
    }
}

void Jdk8Parser::close_inner(std::string_view record) {
    if (const Generation* generation = generation_at(record)) {
        if (collector_.empty() || generation->collector == "CMS") {
            collector_ = generation->collector;
        }
        if (generation->young) {
            pause_.young = last_change_in(record);
        } else if (contains(record, "->")) {
            pause_.scope = Event::Scope::whole_heap;
        }
    } else if (opens_pause(record)) {
        pause_.heap = last_change_in(record);
    } else if (const auto seconds = closing_seconds(record);
               seconds && !record.starts_with("Times")) {
        emit_part(trimmed(record.substr(0, record.find_first_of(",(0123456789"))), *seconds);
    }
}

void Jdk8Parser::close_pause(std::string_view record) {
    name_pause(record, pause_);
    const bool g1 = record.starts_with("GC pause");
    collector_ = g1 ? "G1" : pause_.cause.starts_with("(CMS") ? "CMS" : collector_;
    // Two dashes are all that a failure gets in Parallel, and in G1 without details.
    const bool dashes = contains(record, "--");
    pause_.failures.evacuation = g1 && (dashes || contains(record, "(to-space "));
    pause_.failures.promotion |= !g1 && dashes;
    if (const auto heap = last_change_in(record)) {
        pause_.heap = heap;
    }
    pause_.seconds = closing_seconds(record).value_or(0);
    for (std::optional<double>* reading : {&pause_.end.uptime, &pause_.end.since_epoch}) {
        if (*reading) {
            **reading += pause_.seconds;
        }
    }
    pause_closed_ = true;
}

void Jdk8Parser::finish() {
    if (!std::exchange(pause_closed_, false)) {
        return;
    }
    const auto& heap = pause_.heap;
    if (const auto& young = pause_.young; young && heap && pause_.scope == Event::Scope::young) {
        pause_.promoted_bytes = (young->before - young->after) - (heap->before - heap->after);
    }
    emit(pause_);
}

void Jdk8Parser::emit_part(std::string_view name, double seconds) {
    Event part;
    part.kind = Event::Kind::pause_part;
    part.name = name;
    part.seconds = seconds;
    emit(part);
}

void Jdk8Parser::emit(Event& event) {
    event.collector = collector_;
    sink_(event);
}

} // namespace tenure::report
