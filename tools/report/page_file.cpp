#include "report/page.hpp"
#include "report/page_template.hpp"

#include <nlohmann/json.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <system_error>

namespace tenure::report {

NLOHMANN_JSON_SERIALIZE_ENUM(Series::Style, {{Series::Style::line, "line"},
                                             {Series::Style::dashes, "dashes"},
                                             {Series::Style::area, "area"},
                                             {Series::Style::dots, "dots"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Axis::Scale, {{Axis::Scale::linear, "linear"},
                                           {Axis::Scale::logarithmic, "logarithmic"},
                                           {Axis::Scale::percentile, "percentile"},
                                           {Axis::Scale::time, "time"},
                                           {Axis::Scale::events, "events"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series, name, points, style)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Axis, title, scale, range, clock)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Chart, title, caption, x, y, series, if_empty, bars)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Table, title, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fact, label, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, title, evidence, flags, advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Page, title, subtitle, facts, findings, notes, charts, tables)

namespace {

[[noreturn]] void fail_to_write(const std::string& path, int error) {
    throw std::system_error{error, std::generic_category(), "cannot write " + printable(path)};
}

bool is_empty_or_html(const std::string& path) {
    constexpr std::string_view doctype = "<!DOCTYPE html";
    std::string start(doctype.size(), '\0');
    std::ifstream file{path};
    file.read(start.data(), static_cast<std::streamsize>(start.size()));
    return start == doctype || (file.is_open() && file.gcount() == 0);
}

} // namespace

std::string embeddable(std::string_view json) {
    std::string text;
    for (const char c : json) {
        text += c == '<' ? std::string_view{"\\u003c"} : std::string_view{&c, 1};
    }
    return text;
}

void check_page_path(const std::string& path, const std::vector<std::string>& inputs) {
    namespace fs = std::filesystem;
    std::error_code absent;
    for (const std::string& input : inputs) {
        if (fs::equivalent(path, input, absent)) {
            throw std::runtime_error{printable(path) + " is an input: give -o another name"};
        }
    }
    if (fs::is_regular_file(path, absent) && !is_empty_or_html(path)) {
        throw std::runtime_error{printable(path) +
                                 " exists and is not an HTML page: give -o another name"};
    }
    // Finding this out only after a long run would waste it.
    if (fs::is_directory(path, absent)) {
        fail_to_write(path, EISDIR);
    }
    const std::string target =
        fs::exists(path, absent) ? fs::path{path} : fs::absolute(path).parent_path();
    if (access(target.c_str(), W_OK) != 0) {
        fail_to_write(path, errno);
    }
}

void write_page(const Page& page, const std::string& path) {
    write_page(page, path, page_before_data, page_after_data);
}

void write_page(const Page& page, const std::string& path, std::string_view before,
                std::string_view after) {
    using nlohmann::json;
    std::ofstream file{path, std::ios::binary};
    file << before << embeddable(json(page).dump(-1, ' ', false, json::error_handler_t::replace))
         << after;
    file.close();
    if (!file) {
        fail_to_write(path, errno);
    }
}

} // namespace tenure::report
