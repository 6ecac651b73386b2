#include "report/jdk8_records.hpp"

#include "report/decorators.hpp"
#include "report/fields.hpp"
#include "report/jdk8_messages.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace tenure::report {
namespace {

// These bound the memory that a damaged log takes.
constexpr std::size_t deepest_record = 4;
constexpr std::size_t most_inner_records = 32;
constexpr std::size_t kept_at_each_end = 4 << 10;

/// Some brackets never close: those of address ranges, and of array types in a class histogram.
bool can_close_later(std::string_view start) {
    start = start.substr(0, start.find_last_not_of(' ') + 1);
    const bool array_type = start.size() == 1 || (start.starts_with('L') && contains(start, ";"));
    return !start.empty() && std::isalpha(static_cast<unsigned char>(start.front())) != 0 &&
           !array_type && !start.starts_with("Times");
}

/// Thousands of records such as "[Unloading class ...]" can come before one that matters.
bool says_something_of_a_pause(std::string_view text) {
    return closing_seconds(text) || contains(text, "K)");
}

bool is_event(std::string_view text) { return opens_pause(text) || opens_concurrent_phase(text); }

/// Without details, JDK 5 and 6 name a young pause after its generation. If other output follows
/// the name, only the record's end tells it from a part of a pause whose start is missing.
constexpr std::string_view young_pause_or_part = "ParNew";

} // namespace

bool Record::holds(std::string_view start) const {
    return std::ranges::any_of(inner,
                               [&](const Record& each) { return each.text.starts_with(start); });
}

void RecordReader::read(const Line& line) {
    std::string_view rest = line.text;
    const auto up_to_bracket = [&] { return rest.substr(0, rest.find_first_of("[]")); };
    while (!rest.empty()) {
        const std::string_view before = up_to_bracket();
        append(before);
        rest.remove_prefix(before.size());
        if (take(rest, "]")) {
            close(before, line);
        } else if (take(rest, "[")) {
            const std::string_view start = up_to_bracket();
            if (rest.substr(start.size()).starts_with(']')) {
                rest.remove_prefix(start.size() + 1);
                read_whole(start, before, line);
            } else {
                open(start, before, line);
            }
        }
    }
    append("\n");
}

/// A record's name is at its start and its figures are at its end, with any tables between them.
void RecordReader::append(std::string_view text) {
    if (open_.empty()) {
        return;
    }
    std::string& all = open_.back().text;
    all += text;
    if (all.size() > 4 * kept_at_each_end) {
        all.erase(kept_at_each_end, all.size() - 2 * kept_at_each_end);
    }
}

/// For a record with no line break and no other record in it.
void RecordReader::read_whole(std::string_view text, std::string_view before, const Line& line) {
    const bool timed = closing_seconds(text).has_value();
    const bool sized = first_change_in(text).has_value();
    if (opens_pause(text)) {
        if (!timed) {
            // With no figures at all it is some other bracket, such as a thread named "GC Daemon".
            if (sized || contains(text, " sec") || contains(text, "K(")) {
                unread_.add(Excerpt{line});
            }
            return;
        }
        if (!awaits_scavenge(line)) {
            abandon();
        }
    } else if (open_.empty() && timed && sized && !opens_concurrent_phase(text)) {
        unread_.add(Excerpt{line});
        return;
    }
    deliver({std::string{text}, is_event(text) ? jdk8_stamp_ending(before) : Stamp{}, {}});
}

void RecordReader::open(std::string_view start, std::string_view before, const Line& line) {
    const bool may_be_pause = start.starts_with(young_pause_or_part) &&
                              (open_.empty() || open_[0].text.starts_with(young_pause_or_part));
    if (may_be_pause || (opens_pause(start) && !awaits_scavenge(line))) {
        abandon();
    }
    if (!can_close_later(start)) {
        return;
    }
    if (open_.empty() && !is_event(start) && !may_be_pause) {
        other_open_ = true;
        return;
    }
    if (open_.size() == deepest_record) {
        abandon();
        return;
    }
    if (open_.empty()) {
        first_line_ = Excerpt{line};
    }
    open_.push_back({{}, jdk8_stamp_ending(before), {}});
}

void RecordReader::close(std::string_view before, const Line& line) {
    if (open_.empty()) {
        close_unopened(before, line);
        return;
    }
    std::string& text = open_.back().text;
    if (!closing_seconds(text) && (is_event(text) || !text.ends_with("K)"))) {
        return; // the bracket is not HotSpot's
    }
    if (open_.size() == 1 && text.starts_with(young_pause_or_part)) {
        if (!first_change_in(text) || has_sizes_of_a_generation(text)) {
            abandon();
            return;
        }
        text.replace(0, young_pause_or_part.size(), "GC");
    }
    Record record = std::move(open_.back());
    open_.pop_back();
    deliver(std::move(record));
}

/// Notices the end of a pause whose start is missing.
void RecordReader::close_unopened(std::string_view before, const Line& line) {
    const bool ends_other = std::exchange(other_open_, false);
    const bool sized = first_change_in(before) || contains(before, "K(");
    if (closing_seconds(before) && (sized || (!ends_other && before.starts_with(", ")))) {
        unread_.add(Excerpt{line});
    }
}

void RecordReader::deliver(Record record) {
    if (open_.empty()) {
        sink_(record);
    } else if (opens_concurrent_phase(record.text)) {
        // The other thread's line may have carried off the stamp of the pause around it.
        Stamp& outer = open_.front().stamp;
        outer = outer.empty() ? record.stamp : outer;
        sink_(record);
    } else if (says_something_of_a_pause(record.text) &&
               open_.back().inner.size() < most_inner_records) {
        open_.back().inner.push_back(std::move(record));
    }
}

/// With -XX:+CMSScavengeBeforeRemark, a remark starts with a young pause. Any other pause inside
/// another means that the outer one was cut off.
bool RecordReader::awaits_scavenge(const Line& line) const {
    if (open_.size() != 1) {
        return false;
    }
    const Record& outer = open_.front();
    if (!outer.inner.empty()) {
        return outer.inner.size() == 1 && outer.holds("YG occupancy");
    }
    // Without details or a cause, only time stamps come between the two.
    std::string_view between = outer.text;
    const bool bare =
        line.number == first_line_.number && take(between, "GC") && only_stamps(between);
    return bare || cause_in(outer.text) == "(CMS Final Remark)";
}

void RecordReader::abandon() {
    if (open_.empty()) {
        return;
    }
    unread_.add(first_line_);
    const Record outer = std::move(open_.front());
    open_.clear();
    for (const Record& each : outer.inner) {
        if (opens_pause(each.text)) {
            sink_(each);
        }
    }
}

} // namespace tenure::report
