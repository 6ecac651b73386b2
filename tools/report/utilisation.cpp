#include "report/utilisation.hpp"

#include <algorithm>

namespace tenure::report {
namespace {

/// Stamps count milliseconds, so a real log has fewer in the longest window.
constexpr std::size_t most_stops = 1 << 18;

} // namespace

void Utilisation::add_stop(double start, double end) {
    double stopped_before = 0;
    if (!stops_.empty()) {
        stopped_before = stops_.back().stopped_before + stops_.back().end - stops_.back().start;
    }
    for (; !stops_.empty() && stops_.back().end >= start; stops_.pop_back()) {
        start = std::min(start, stops_.back().start);
        end = std::max(end, stops_.back().end);
        stopped_before = stops_.back().stopped_before;
    }
    stops_.push_back({start, end, stopped_before});

    const double stopped_in_all = stopped_before + end - start;
    for (Window& window : windows_) {
        const double opening = end - window.seconds;
        window.first_stop = std::min(window.first_stop, stops_.size() - 1);
        while (stops_[window.first_stop].end < opening) {
            ++window.first_stop;
        }
        const Stop& first = stops_[window.first_stop];
        const double outside = first.stopped_before + std::max(opening - first.start, 0.0);
        window.most_stopped = std::max(window.most_stopped, stopped_in_all - outside);
    }
    while (windows_.back().first_stop > 0 || stops_.size() > most_stops) {
        drop_oldest();
    }
}

void Utilisation::drop_oldest() {
    stops_.pop_front();
    for (Window& window : windows_) {
        window.first_stop -= window.first_stop > 0 ? 1 : 0;
    }
}

std::vector<Point> Utilisation::curve(double log_seconds) const {
    std::vector<Point> points;
    for (const Window& window : windows_) {
        if (!stops_.empty() && window.seconds <= log_seconds) {
            const double share = std::max(1 - window.most_stopped / window.seconds, 0.0);
            points.push_back({window.seconds * 1e3, 100 * share});
        }
    }
    return points;
}

} // namespace tenure::report
