#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenure::report {

struct Point {
    double x = 0;
    double y = 0;
};

struct Series {
    enum class Style { line, dashes, area, dots };

    std::string name;
    std::vector<Point> points;
    Style style = Style::line;
};

struct Axis {
    /// On the `percentile` scale, 1 is 90%, 2 is 99% and so on. Charts over `time`, which is in
    /// seconds, or over `events` zoom together.
    enum class Scale { linear, logarithmic, percentile, time, events };

    std::string title;
    Scale scale = Scale::linear;
    std::vector<double> range = {}; ///< its two ends; if empty, the points set them
    /// From each x on, a clock ran from y, in seconds since it showed the start of 1970.
    std::vector<Point> clock = {};
};

struct Chart {
    std::string title;
    std::string caption;
    Axis x;
    Axis y;
    std::vector<Series> series; ///< those with no points are left out
    std::string if_empty;
    std::vector<std::string> bars = {}; ///< if there are any, a point's y is an index of one
};

struct Table {
    std::string title;
    std::vector<std::vector<std::string>> rows; ///< the first has the headings
};

struct Fact {
    std::string label;
    std::string value;
};

struct Finding {
    std::string title;
    std::string evidence;
    std::string flags;
    std::string advice;
};

/// A report, for the terminal or a browser. All of its strings are plain text.
struct Page {
    std::string title;
    std::string subtitle;
    std::vector<Fact> facts;
    std::vector<Finding> findings;
    std::vector<std::string> notes;
    std::vector<Chart> charts;
    std::vector<Table> tables;
};

/// With control characters and broken UTF-8 escaped, so that a terminal only shows it.
std::string printable(std::string_view text);

/// Prints all but the charts.
void print_page(const Page& page);

/// Throws unless `path` is new or an HTML page, so that a slip never replaces a log.
void check_page_path(const std::string& path, const std::vector<std::string>& inputs = {});

/// Writes one HTML file that needs no other. Throws if it cannot.
void write_page(const Page& page, const std::string& path);

/// The same in another frame, which is given as what precedes the page's JSON and what follows.
void write_page(const Page& page, const std::string& path, std::string_view before,
                std::string_view after);

/// The same JSON with no "<", so that nothing in it can end the element that holds it.
std::string embeddable(std::string_view json);

} // namespace tenure::report
