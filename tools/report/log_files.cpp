#include "report/log_files.hpp"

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
    explicit AnyFormatParser(const EventSink& sink) : unified_{sink}, jdk8_{sink} {}

    /// Stops early once `enough` is true.
    void read(const std::string& path, const bool& enough) {
        LineReader reader{path};
        for (auto line = reader.next(); line && !enough; line = reader.next()) {
            if (!unified_.read(*line)) {
                jdk8_.read(*line);
            }
        }
        jdk8_.finish();
    }

private:
    UnifiedParser unified_;
    Jdk8Parser jdk8_;
};

/// The date, the uptime and the collection's number: the best that a log has comes first.
using Position = std::tuple<double, double, std::uint64_t>;

Position first_position_in(const std::string& path) {
    Position position;
    bool found = false;
    AnyFormatParser parser{[&](const Event& event) {
        if (!found && event.kind != Event::Kind::launch && event.kind != Event::Kind::pause_part) {
            position = {event.end.since_epoch.value_or(0), event.end.uptime.value_or(0),
                        event.id.value_or(0)};
            found = true;
        }
    }};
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

std::vector<std::string> read_events(const std::vector<std::string>& paths, const EventSink& sink) {
    bool found = false;
    AnyFormatParser parser{[&](const Event& event) {
        found |= event.kind != Event::Kind::launch && event.kind != Event::Kind::pause_part;
        sink(event);
    }};
    std::vector<std::string> without_events;
    for (const std::string& path : paths) {
        found = false;
        parser.read(path, false);
        if (!found) {
            without_events.push_back(path);
        }
    }
    return without_events;
}

} // namespace tenure::report
