#include "config/suggestions.hpp"

#include "config/flag_text.hpp"
#include "config/jvm_options.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tenure::detail {
namespace {

/// Counts letters that are added, dropped or replaced, and neighbours that are swapped.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    // Three rows of the table of distances between the prefixes of the two.
    std::vector<std::size_t> before_last(to.size() + 1);
    std::vector<std::size_t> last(to.size() + 1);
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= from.size(); ++i) {
        before_last.swap(last);
        last.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            const std::size_t replaced = last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
            row[j] = std::min({replaced, last[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                row[j] = std::min(row[j], before_last[j - 2] + 1);
            }
        }
    }
    return row.back();
}

/// Keeps the first of the nearest names that it is offered, if that is a likely typo: one edit
/// away, or up to three for a long name.
class NearestName {
public:
    explicit NearestName(std::string wanted)
        : wanted_{std::move(wanted)}, too_far_{2 + std::min<std::size_t>(wanted_.size() / 12, 2)} {}

    /// `spelling` is what the user should write for `name`.
    void offer(std::string_view name, std::string spelling) {
        if (name.size() + too_far_ <= wanted_.size() || wanted_.size() + too_far_ <= name.size()) {
            return;
        }
        if (const std::size_t edits = edit_distance(wanted_, name); edits < too_far_) {
            too_far_ = edits;
            spelling_ = std::move(spelling);
        }
    }

    [[nodiscard]] std::string advice() const {
        return spelling_.empty() ? "" : ": the nearest is " + spelling_;
    }

private:
    const std::string wanted_;
    std::size_t too_far_;
    std::string spelling_;
};

/// Lower case, without the prefix, sign or value.
std::string bare_name(std::string_view word) {
    std::string name = lower_case(word.substr(0, word.find('=')));
    name.erase(0, name.find_first_not_of('-'));
    if (name.starts_with("xx")) {
        name.erase(0, name.find_first_not_of(":+-", 2));
    } else if (name.starts_with("xm")) {
        name.resize(std::min(name.size(), name.find_first_of("0123456789")));
    } else if (const std::size_t colon = name.find(':');
               name.starts_with("xl") && colon != std::string::npos) {
        name.resize(colon + 1);
    }
    return name;
}

} // namespace

std::string suggest_name(std::string_view word, std::span<const std::string_view> names,
                         std::string_view prefix) {
    NearestName nearest{lower_case(word)};
    for (const std::string_view name : names) {
        nearest.offer(name, std::string{prefix}.append(name));
    }
    return nearest.advice();
}

std::string suggest_flag(std::string_view word) {
    NearestName nearest{bare_name(word)};
    for (const Flag& flag : flag_table()) {
        nearest.offer(bare_name(flag.name), syntax_of(flag));
    }
    for (const std::string_view name : jvm_flag_names()) {
        nearest.offer(lower_case(name), "the JVM's " + std::string{name});
    }
    return nearest.advice();
}

} // namespace tenure::detail
