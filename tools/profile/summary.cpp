#include "profile/summary.hpp"

#include "process/quantities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tenure::profile {
namespace {

using process::size_words;

/// A comparison has as many that grew, and as many again that shrank.
constexpr std::size_t top_rows = 10;
constexpr std::size_t name_width = 56;

/// The bytes and the objects, either in use or allocated.
struct View {
    const char* name;
    const char* of_bytes;
    Measure bytes;
    Measure objects;
};

constexpr std::array views{
    View{"In use", "bytes in use", used_bytes, used_objects},
    View{"Allocated", "bytes allocated", allocated_bytes, allocated_objects}};

std::string count_words(double count) {
    std::string digits = fmt::format("{:.0f}", count);
    for (std::size_t end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, 1, ',');
    }
    return digits;
}

std::string with_sign(double change, std::string (*words)(double)) {
    return (change == 0 ? "" : change < 0 ? "-" : "+") + words(std::abs(change));
}

std::string label_of(NameId type, const Names& names) { return abridged(names[type], name_width); }

std::string label_of(const Site& site, const Names& names) {
    std::string function = abridged(names[site.function], name_width);
    if (names[site.file].empty()) {
        return function;
    }
    return fmt::format("{}{} {}", abridged(file_name_in(names[site.file]), name_width),
                       site.line == 0 ? "" : fmt::format(":{}", site.line), function);
}

std::vector<std::string> row_of(std::string label, const Tally& tally, const View& view,
                                const Allocations& sums) {
    const double bytes = tally.current[view.bytes];
    if (sums.has_base) {
        return {std::move(label), with_sign(tally.change(view.bytes), size_words),
                size_words(tally.base[view.bytes]), size_words(bytes),
                with_sign(tally.change(view.objects), count_words)};
    }
    return {std::move(label), size_words(bytes),
            fmt::format("{:.1f}%", 100 * bytes / sums.total.current[view.bytes]),
            count_words(tally.current[view.objects])};
}

/// Without a base, all that there is counts as growth.
template <class Key>
void add_table(report::Page& page, const std::string& noun, const std::map<Key, Tally>& tallies,
               const View& view, const Allocations& sums) {
    using Entry = std::pair<Key, Tally>;
    const auto change = [&](const Entry& entry) { return entry.second.change(view.bytes); };
    std::vector<Entry> entries{tallies.begin(), tallies.end()};
    std::erase_if(entries, [&](const Entry& entry) { return change(entry) == 0; });
    if (entries.empty()) {
        return;
    }
    std::ranges::stable_sort(entries, std::greater{}, change);

    report::Table& table = page.tables.emplace_back();
    table.title =
        fmt::format("{}s by {}{}", noun, sums.has_base ? "the change in " : "", view.of_bytes);
    table.rows = {{noun, view.name, "Share", "Objects"}};
    if (sums.has_base) {
        table.rows = {{noun, view.name, "Before", "After", "Objects"}};
    }
    Tally others;
    std::size_t other_count = 0;
    for (std::size_t rank = 0; rank < entries.size(); ++rank) {
        const auto& [key, tally] = entries[rank];
        if ((change(entries[rank]) > 0 ? rank : entries.size() - 1 - rank) < top_rows) {
            table.rows.push_back(row_of(label_of(key, sums.names), tally, view, sums));
        } else {
            others.add(tally);
            ++other_count;
        }
    }
    if (other_count != 0) {
        table.rows.push_back(row_of(fmt::format("({} more)", other_count), others, view, sums));
    }
}

std::string total_words(const Allocations& sums, const View& view) {
    const Tally& total = sums.total;
    if (!sums.has_base) {
        return fmt::format("{} in {} objects", size_words(total.current[view.bytes]),
                           count_words(total.current[view.objects]));
    }
    return fmt::format("{} ({} to {}), {} objects", with_sign(total.change(view.bytes), size_words),
                       size_words(total.base[view.bytes]), size_words(total.current[view.bytes]),
                       with_sign(total.change(view.objects), count_words));
}

void add_notes(report::Page& page, const Allocations& sums) {
    if (page.tables.empty()) {
        page.notes.emplace_back(sums.has_base ? "No line or type has changed."
                                              : "The profile has no samples.");
    }
    if (sums.has_deep_stacks) {
        page.notes.push_back(
            fmt::format("The graph leaves out the middle of stacks of more than {} "
                        "frames.",
                        Allocations::most_depth));
    }
    if (sums.tree.has_overflowed()) {
        page.notes.push_back(
            fmt::format("The graph follows stacks through {} different frames, and "
                        "joins the rest as (other frames).",
                        count_words(CallTree::most_nodes)));
    }
}

} // namespace

report::Page summary_of(const Allocations& sums) {
    report::Page page;
    page.title = sums.has_base ? "Change in allocations" : "Allocation profile";
    for (const View& view : views) {
        page.facts.push_back({view.name, total_words(sums, view)});
        add_table(page, "Line", sums.sites, view, sums);
        add_table(page, "Type", sums.types, view, sums);
    }
    if (sums.period > 1) {
        page.facts.push_back(
            {"Estimated from", "a sample per " + size_words(static_cast<double>(sums.period))});
    }
    add_notes(page, sums);
    return page;
}

} // namespace tenure::profile
