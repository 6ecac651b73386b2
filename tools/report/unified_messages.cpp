#include "report/unified_messages.hpp"

#include "report/fields.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tenure::report {
namespace {

std::optional<double> seconds_in(std::string_view word) {
    const auto number = take_number(word);
    if (!number || (word != "ms" && word != "s")) {
        return {};
    }
    return word == "ms" ? *number / 1e3 : *number;
}

} // namespace

std::string_view collector_called(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> names{{
        {"Serial", "Serial"},
        {"Parallel", "Parallel"},
        {"Concurrent Mark Sweep", "CMS"},
        {"G1", "G1"},
        {"The Z Garbage Collector", "ZGC"},
        {"Shenandoah", "Shenandoah"},
        {"C4", "C4"},
        {"Epsilon", "Epsilon"},
    }};
    for (const auto& [in_log, usual] : names) {
        if (name == in_log) {
            return usual;
        }
    }
    return {};
}

bool read_timed(std::string_view message, Event& event) {
    const auto seconds = seconds_in(take_last_word(message));
    if (!seconds) {
        return false;
    }
    event.seconds = *seconds;
    // Early builds of JDK 9 put the start and the end before it, as in "(1.234s, 1.239s)".
    if (const std::size_t open = message.rfind(" ("); open != message.npos) {
        std::string_view start = message.substr(open + 2);
        message =
            take_number(start) && start.starts_with("s, ") ? message.substr(0, open) : message;
    }
    std::string_view title = message;
    std::string_view sizes = take_last_word(title);
    event.heap = take_change(sizes);
    title = trimmed(event.heap ? title : message);
    title.remove_suffix(title.ends_with(':') ? 1 : 0);
    const std::size_t open = std::min(title.find(" ("), title.size());
    event.name = title.substr(0, open);
    event.cause = trimmed(title.substr(open));
    return !event.name.empty();
}

bool classify(Event& event) {
    using enum Event::Kind;
    using enum Event::Scope;
    const std::string_view name = event.name;
    if (name.starts_with("Pause ")) {
        event.kind = pause;
        if (name == "Pause Full" || name.starts_with("Pause Degenerated")) {
            event.scope = whole_heap;
        } else if (name == "Pause Mixed" || event.cause.starts_with("(Mixed)")) {
            event.scope = mixed;
            event.name = "Pause Mixed";
            event.cause.erase(0, event.cause.starts_with("(Mixed) ") ? sizeof "(Mixed)" : 0);
        } else if (name == "Pause Young") {
            event.scope = young;
        }
    } else if (name == "Minor Collection") {
        event.kind = cycle;
        event.scope = young;
    } else if (name == "Major Collection") {
        event.kind = cycle;
        event.scope = whole_heap;
    } else if (name.starts_with("Concurrent ")) {
        event.kind = name.ends_with(" Cycle") ? cycle : phase;
    } else if (name.ends_with(" Stall")) {
        event.kind = stall;
    } else if (name == "Longest Checkpoint") {
        event.kind = checkpoint;
    } else {
        event.kind = pause_part;
        return !event.heap && !name.ends_with(" Generation") && !contains(name, "=");
    }
    return true;
}

bool looks_like_collection(std::string_view message) {
    const bool named = message.starts_with("Pause ") || message.starts_with("Minor Collection ") ||
                       message.starts_with("Major Collection ") ||
                       message.starts_with("Garbage Collection ");
    std::string_view last_word = take_last_word(message);
    return named && (contains(message, "->") || take_number(last_word));
}

bool read_single_generation_cycle(std::string_view message, Event& event) {
    if (!take(message, "Garbage Collection ")) {
        return false;
    }
    std::string_view sizes = take_last_word(message);
    event.kind = Event::Kind::cycle;
    event.scope = Event::Scope::whole_heap;
    event.name = "Garbage Collection";
    event.cause = message;
    event.heap = take_change(sizes);
    return event.heap.has_value();
}

} // namespace tenure::report
