#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tenure::report {
namespace {

void print_table(const Table& table) {
    std::vector<std::size_t> widths(table.rows.front().size());
    for (const auto& row : table.rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    fmt::print("\n");
    for (const auto& row : table.rows) {
        fmt::print("{:<{}}", row.front(), widths.front());
        for (std::size_t column = 1; column < row.size(); ++column) {
            fmt::print("  {:>{}}", row[column], widths[column]);
        }
        fmt::print("\n");
    }
}

} // namespace

std::string printable(std::string_view text) {
    const std::string quoted = fmt::format("{:?}", text);
    return quoted.substr(1, quoted.size() - 2);
}

void print_page(const Page& page) {
    fmt::print("{}: {}\n\n", page.title, page.subtitle);
    for (const Fact& fact : page.facts) {
        fmt::print("{:<20}{}\n", fact.label, fact.value);
    }
    for (const Table& table : page.tables) {
        print_table(table);
    }
    for (const Finding& finding : page.findings) {
        fmt::print("\n{}\n  {}\n  Try {}\n  {}\n", finding.title, finding.evidence, finding.flags,
                   finding.advice);
    }
    if (!page.notes.empty()) {
        fmt::print("\n{}\n", fmt::join(page.notes, "\n"));
    }
}

} // namespace tenure::report
