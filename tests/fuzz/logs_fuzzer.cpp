// Any bytes are either refused for a known reason, or give a report of finite figures and harmless
// text.

#include "report/log_page.hpp"
#include "require.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <sys/mman.h>
#include <unistd.h>

namespace tenure::test {
namespace {

/// Returns a path that leads to `file`.
std::string fill(int file, std::string_view text) {
    require(ftruncate(file, 0) == 0 &&
                pwrite(file, text.data(), text.size(), 0) == static_cast<ssize_t>(text.size()),
            "the input can be stored");
    return "/proc/self/fd/" + std::to_string(file);
}

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

void check_text(std::string_view text) {
    require(std::ranges::none_of(text, [](unsigned char byte) { return byte < ' '; }),
            "text has no control characters");
}

void check_page(const report::Page& page) {
    for (const report::Fact& fact : page.facts) {
        check_text(fact.value);
        const bool is_name = fact.label == "Collector"; // "Shenandoah" has "nan" in it
        require(is_name || (!has(fact.value, "nan") && !has(fact.value, "inf")),
                "facts are finite");
        const bool has_zone = fact.label.ends_with(" event");
        require(!fact.value.starts_with('-') && (has_zone || !has(fact.value, " -")),
                "no fact is negative");
    }
    std::ranges::for_each(page.notes, check_text);
    for (const report::Finding& finding : page.findings) {
        check_text(finding.evidence);
        check_text(finding.flags);
    }
    for (const report::Table& table : page.tables) {
        for (const auto& row : table.rows) {
            require(row.size() == table.rows.front().size(), "rows are of one length");
            std::ranges::for_each(row, check_text);
        }
    }
    for (const report::Chart& chart : page.charts) {
        for (const report::Series& series : chart.series) {
            for (const report::Point& point : series.points) {
                require(std::isfinite(point.x) && std::isfinite(point.y), "points are finite");
            }
        }
    }
}

void report_on(const std::vector<std::string>& paths, bool as_html) {
    report::Page page;
    try {
        page = report::page_of_logs(paths);
    } catch (const std::runtime_error& error) {
        const std::string_view reason = error.what();
        if (has(reason, "no GC events") || has(reason, "UTF-16") || has(reason, "compressed")) {
            return;
        }
        throw;
    }
    check_page(page);
    report::print_page(page);
    if (as_html) {
        report::write_page(page, "/dev/null");
    }
}

} // namespace
} // namespace tenure::test

/// What follows a form feed is a second file of the same log.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const int first = memfd_create("first", 0);
    static const int second = memfd_create("second", 0);
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    const std::size_t end = text.find('\f');
    std::vector<std::string> paths{tenure::test::fill(first, text.substr(0, end))};
    if (end != std::string_view::npos) {
        paths.push_back(tenure::test::fill(second, text.substr(end + 1)));
    }
    // Writing the page takes long, and depends little on the input.
    tenure::test::report_on(paths, size % 8 == 0);
    return 0;
}
