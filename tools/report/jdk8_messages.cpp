#include "report/jdk8_messages.hpp"

#include "report/fields.hpp"

#include <algorithm>
#include <cctype>

namespace tenure::report {
namespace {

bool take_concurrent_prefix(std::string_view& record) {
    return take(record, "CMS-concurrent-") || take(record, "ASCMS-concurrent-") ||
           take(record, "GC concurrent-");
}

} // namespace

bool is_shenandoahs(std::string_view record) {
    return record.starts_with("Pause ") || record.starts_with("Concurrent ");
}

bool opens_pause(std::string_view record) {
    if (take(record, "GC")) {
        return !record.starts_with(" concurrent-") && !record.starts_with(" ref-proc") &&
               !record.starts_with(" Worker");
    }
    // Without details, JDK 5 and 6 name some young pauses after the generation.
    if (take(record, "ParNew ")) {
        return take_change(record).has_value();
    }
    return record.starts_with("Full GC") || record.starts_with("Inc GC") ||
           record.starts_with("Pause ");
}

bool opens_concurrent_phase(std::string_view record) {
    return record.starts_with("Concurrent ") || take_concurrent_prefix(record);
}

std::optional<double> closing_seconds(std::string_view record) {
    const std::string_view unit = take_last_word(record);
    if (unit != "secs" && unit != "sec" && unit != "ms") {
        return {};
    }
    std::string_view figure = take_last_word(record);
    if (const std::size_t slash = figure.find('/'); slash != figure.npos) {
        figure.remove_prefix(slash + 1);
    } else if (!trimmed(record).ends_with(',')) {
        return {};
    }
    const auto number = take_number(figure);
    if (!number || !figure.empty()) {
        return {};
    }
    return unit == "ms" ? *number / 1e3 : *number;
}

std::optional<double> phase_seconds(std::string_view record) {
    if (const auto seconds = closing_seconds(record)) {
        return seconds;
    }
    std::string_view figure = take_last_word(record);
    const auto number = take_number(figure);
    return figure.empty() && record.ends_with("-end,") ? number : std::nullopt;
}

std::optional<Change> first_change_in(std::string_view record) {
    for (std::size_t arrow = record.find("->", 2); arrow != record.npos;
         arrow = record.find("->", arrow + 1)) {
        const std::size_t last_digit = arrow - 2;
        std::string_view field =
            record.substr(record.find_last_not_of("0123456789.,", last_digit) + 1);
        if (const auto change = take_change(field)) {
            return change;
        }
    }
    return {};
}

bool has_sizes_of_a_generation(std::string_view record) {
    record = record.substr(0, record.rfind("K->"));
    return record.substr(0, record.find_last_not_of(" 0123456789") + 1).ends_with(':');
}

std::string_view cause_in(std::string_view record) {
    take(record, "Full ");
    for (const char* before_cause : {"GC", "--", " pause", " "}) {
        take(record, before_cause);
    }
    const std::size_t close = record.find(')');
    if (!record.starts_with('(') || close == record.npos) {
        return {};
    }
    // It may have a pair of its own, as "(System.gc())" does.
    const std::string_view cause =
        record.substr(0, close + (record.substr(close).starts_with("))") ? 2 : 1));
    return cause == "(young)" || cause == "(mixed)" || cause == "(partial)" ? "" : cause;
}

bool has_failure_dashes(std::string_view record) {
    // A longer row of them is the rule of some table.
    for (std::size_t start = record.find("--"); start != record.npos;) {
        const std::size_t end = std::min(record.find_first_not_of('-', start), record.size());
        if (end - start == 2) {
            return true;
        }
        start = record.find("--", end);
    }
    return false;
}

std::string_view title_of(std::string_view record) {
    record = record.substr(0, record.find_first_of(",:(\n0123456789"));
    // Other output can follow with no space, as in "Pause Final MarkTotal Garbage".
    const auto joint = std::ranges::adjacent_find(record, [](unsigned char a, unsigned char b) {
        return std::islower(a) != 0 && std::isupper(b) != 0;
    });
    const bool joined = joint != record.end() && is_shenandoahs(record);
    return trimmed(joined ? record.substr(0, joint - record.begin() + 1) : record);
}

std::string concurrent_name(std::string_view record) {
    take_concurrent_prefix(record);
    record = title_of(record);
    std::string name = "Concurrent ";
    for (const unsigned char letter : record.substr(0, record.find("-end"))) {
        const int shown = name.back() == ' ' ? std::toupper(letter) : letter;
        name += letter == '-' ? ' ' : static_cast<char>(shown);
    }
    return name;
}

} // namespace tenure::report
