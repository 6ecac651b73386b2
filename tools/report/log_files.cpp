#include "report/log_files.hpp"

#include "report/format_filter.hpp"
#include "report/jdk8_parser.hpp"
#include "report/line_reader.hpp"
#include "report/unified_parser.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sys/stat.h>
#include <tuple>

namespace tenure::report {
namespace {

class AnyFormatParser {
public:
    AnyFormatParser(EventSink sink, UnreadLines& unread)
        : sink_{std::move(sink)}, unified_{[this](const Event& event) {
                                               pass_on(event, Format::unified);
                                           },
                                           unread},
          jdk8_{[this](const Event& event) { pass_on(event, Format::jdk8); }, unread} {}

    /// Stops early once `enough` is true.
    void read(const std::string& path, const bool& enough) {
        LineReader reader{path};
        for (auto text = reader.next(); text && !enough; text = reader.next()) {
            if (const Line line{*text, path, reader.line_number()}; !unified_.read(line)) {
                jdk8_.read(line);
            }
        }
        jdk8_.flush();
    }

    void finish() { jdk8_.finish(); }
    bool found_both_formats() const { return filter_.found_repeats(); }

private:
    void pass_on(const Event& event, Format format) {
        if (format == Format::unified) {
            jdk8_.flush(); // a pause that it holds back came first
        }
        if (filter_.admits(event, format)) {
            sink_(event);
        }
    }

    EventSink sink_;
    FormatFilter filter_;
    UnifiedParser unified_;
    Jdk8Parser jdk8_;
};

bool is_timed_event(const Event& event) {
    return event.kind != Event::Kind::launch && event.kind != Event::Kind::pause_part;
}

/// The date, the uptime and the collection's number: the best that a log has comes first.
using Position = std::tuple<double, double, std::uint64_t>;

Position first_position_in(const std::string& path) {
    Position position;
    bool found = false;
    const auto note_first = [&](const Event& event) {
        if (!found && is_timed_event(event)) {
            position = {event.end.since_epoch.value_or(0), event.end.uptime.value_or(0),
                        event.id.value_or(0)};
            found = true;
        }
    };
    UnreadLines counted_later;
    AnyFormatParser parser{note_first, counted_later};
    parser.read(path, found);
    return position;
}

/// Not a path, since a file may have several, or none: one that is deleted but still open.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of_regular_file(const std::string& path) {
    struct stat status {};
    if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return {};
    }
    return FileIdentity{status.st_dev, status.st_ino};
}

} // namespace

std::vector<std::string> in_order_of_writing(const std::vector<std::string>& paths) {
    const auto readable_twice = [](const std::string& path) {
        return identity_of_regular_file(path).has_value();
    };
    if (paths.size() == 1 || !std::ranges::all_of(paths, readable_twice)) {
        return paths;
    }
    std::set<std::optional<FileIdentity>> seen;
    std::multimap<Position, std::string> by_position;
    for (const std::string& path : paths) {
        if (seen.insert(identity_of_regular_file(path)).second) {
            by_position.emplace(first_position_in(path), path);
        }
    }
    std::vector<std::string> sorted;
    for (const auto& [position, path] : by_position) {
        sorted.push_back(path);
    }
    return sorted;
}

Reading read_events(const std::vector<std::string>& paths, const EventSink& sink) {
    Reading reading;
    bool found = false;
    const auto note_each = [&](const Event& event) {
        found |= is_timed_event(event);
        sink(event);
    };
    AnyFormatParser parser{note_each, reading.unread};
    for (const std::string& path : paths) {
        found = false;
        parser.read(path, false);
        if (&path == &paths.back()) {
            parser.finish();
        }
        if (!found) {
            reading.files_without_events.push_back(path);
        }
    }
    reading.both_formats = parser.found_both_formats();
    return reading;
}

} // namespace tenure::report
