#include "report/jdk8_pause.hpp"

#include "report/decorators.hpp"
#include "report/fields.hpp"
#include "report/jdk8_messages.hpp"
#include "report/unified_messages.hpp"

#include <algorithm>

namespace tenure::report {
namespace {

constexpr std::size_t most_parts = 64;

std::optional<Change> change_after(std::string_view line, std::string_view label) {
    line.remove_prefix(std::min(line.find(label), line.size()));
    return take(line, label) ? take_change(line) : std::nullopt;
}

/// The first G1 has only these, as in "[ 9M->4M(64M)]". Its other thread may write a stamp or a
/// record on either side of them, inside the brackets.
std::optional<Change> unlabelled_change_in(std::string_view line) {
    const std::size_t arrow = line.find("->");
    if (arrow == line.npos) {
        return {};
    }
    line.remove_prefix(line.find_last_of("[]", arrow) + 1);
    const std::size_t space = line.rfind(' ', line.find("->"));
    std::string_view rest = line.substr(space + 1);
    const auto change = take_change(rest);
    const bool alone = only_stamps(line.substr(0, space + 1)) &&
                       only_stamps(rest.substr(0, rest.find_first_of("[]")));
    return alone ? change : std::nullopt;
}

/// The name of a pause in one of CMS's cycles, or nothing. Only JDK 8 gives them a cause.
std::string_view name_in_cms_cycle(const Record& record) {
    const std::string_view cause = cause_in(record.text);
    if (cause == "(CMS Initial Mark)" || record.holds("1 CMS-initial-mark") ||
        record.holds("1 ASCMS-initial-mark")) {
        return "Pause Initial Mark";
    }
    const bool scavenges = !record.inner.empty() && opens_pause(record.inner.front().text);
    if (cause == "(CMS Final Remark)" || record.holds("YG occupancy") ||
        record.holds("1 CMS-remark") || scavenges) {
        return "Pause Remark";
    }
    // Without details, both have one size where a collection has two.
    const bool one_size = contains(record.text, "K(") && !contains(record.text, "K->");
    return one_size && record.inner.empty() ? "Pause Initial Mark or Remark" : "";
}

void add_to_cause(Event& pause, std::string_view failure) {
    pause.cause += pause.cause.empty() ? "" : " ";
    pause.cause += failure;
}

} // namespace

Jdk8Pause::Jdk8Pause(const Record& record) {
    event_.end = record.stamp;
    event_.seconds = closing_seconds(record.text).value_or(0);
    read_inner(record);
    if (const auto heap = first_change_in(record.text)) {
        event_.heap = heap;
    }
    name_after(record);
    if (has_failure_dashes(record.text) || contains(record.text, "(to-space ")) {
        (event_.collector == "G1" ? event_.failures.evacuation : event_.failures.promotion) = true;
    }
}

void Jdk8Pause::read_inner(const Record& record) {
    event_.failures.concurrent_mode |= contains(record.text, "(concurrent mode failure)");
    event_.failures.promotion |= contains(record.text, "(promotion failed)");
    for (const Record& inner : record.inner) {
        const auto seconds = closing_seconds(inner.text);
        if (opens_pause(inner.text)) {
            event_.heap = first_change_in(inner.text);
            add_part("Scavenge before remark", seconds.value_or(0));
        } else if (generation_at(inner.text) != nullptr) {
            read_generation(inner.text);
        } else if (seconds) {
            add_part(title_of(inner.text), *seconds);
        }
        read_inner(inner);
    }
}

void Jdk8Pause::read_generation(std::string_view text) {
    const Generation& generation = *generation_at(text);
    const auto change = first_change_in(text);
    event_.generations[generation.role] = change;
    if (generation.role == Role::young) {
        young_generation_ = generation.name;
    } else if (generation.role == Role::old && change) {
        event_.collector = generation.collector;
    }
}

void Jdk8Pause::name_after(const Record& record) {
    const std::string_view text = record.text;
    event_.cause = cause_in(text);
    if (is_shenandoahs(text)) {
        event_.collector = "Shenandoah";
        event_.name = title_of(text);
        event_.cause = cause_in(text.substr(event_.name.size()));
    } else if (text.starts_with("Full GC") || event_.generations[Role::old]) {
        event_.name = "Pause Full";
    } else if (text.starts_with("GC pause")) {
        event_.collector = "G1";
        const bool mixed = contains(text, "(mixed)") || contains(text, "(partial)");
        event_.name = mixed ? "Pause Mixed" : "Pause Young";
    } else if (text.starts_with("GC remark") || text.starts_with("GC cleanup")) {
        event_.collector = "G1";
        event_.name = text.starts_with("GC remark") ? "Pause Remark" : "Pause Cleanup";
    } else if (const std::string_view name = name_in_cms_cycle(record); !name.empty()) {
        event_.collector = "CMS";
        event_.name = name;
    } else {
        event_.name = "Pause Young";
    }
    classify(event_);
}

void Jdk8Pause::read_g1_detail(std::string_view line) {
    if (const auto eden = change_after(line, "[Eden: ")) {
        const auto survivors = change_after(line, "Survivors: ");
        const auto heap = change_after(line, "Heap: ");
        if (survivors && heap) {
            event_.collector = "G1";
            event_.heap = heap;
            event_.generations[Role::young] = {eden->before + survivors->before,
                                               eden->after + survivors->after,
                                               eden->capacity.value_or(0) + survivors->after};
            event_.generations[Role::metadata] =
                change_after(line, contains(line, "[Perm: ") ? "[Perm: " : "[Metaspace: ");
        }
    } else if (const auto heap = unlabelled_change_in(line); heap && awaits_g1_details()) {
        event_.heap = heap;
    } else if (take(line, "   [") && contains(line, ": ")) { // deeper lines divide these further
        const std::string_view name = line.substr(0, line.find(": "));
        line = trimmed(line.substr(name.size() + 2));
        if (const auto millis = take_number(line); millis && line.starts_with(" ms")) {
            add_part(name, *millis / 1e3);
        }
    }
}

void Jdk8Pause::add_part(std::string_view name, double seconds) {
    if (!name.empty() && parts_.size() < most_parts) {
        Event& part = parts_.emplace_back();
        part.kind = Event::Kind::pause_part;
        part.name = name;
        part.seconds = seconds;
    }
}

Event Jdk8Pause::event() const {
    Event pause = event_;
    auto& young = pause.generations[Role::young];
    const auto& heap = pause.heap;
    if (const auto& old = pause.generations[Role::old]; young && heap && old) {
        // The young generation's record is from before the full collection that emptied it.
        young->after = std::max(heap->after - old->after, 0.0);
    } else if (young && heap && pause.scope != Event::Scope::mixed && pause.name != "Pause Full") {
        pause.promoted_bytes = (young->before - young->after) - (heap->before - heap->after);
    }
    if (pause.failures.promotion) {
        add_to_cause(pause, "(Promotion Failed)");
    }
    if (pause.failures.concurrent_mode) {
        add_to_cause(pause, "(Concurrent Mode Failure)");
    }
    if (pause.failures.evacuation) {
        add_to_cause(pause, "(Evacuation Failure)");
    }
    return pause;
}

} // namespace tenure::report
