#include "config/log_settings.hpp"

#include "config/flag_text.hpp"
#include "config/jvm_options.hpp"
#include "config/suggestions.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace tenure::detail {
namespace {

using Names = std::span<const std::string_view>;

constexpr auto tag_names = std::to_array<std::string_view>(
    {"gc", "age", "class", "cpu", "ergo", "heap", "init", "marking", "metaspace", "phases",
     "region", "safepoint", "start", "task", "unload"});

constexpr auto level_names =
    std::to_array<std::string_view>({"off", "error", "warning", "info", "debug", "trace"});

constexpr auto decorator_names = std::to_array<std::string_view>(
    {"time", "utctime", "uptime", "timemillis", "uptimemillis", "timenanos", "uptimenanos",
     "hostname", "pid", "tid", "level", "tags"});

constexpr auto short_decorator_names = std::to_array<std::string_view>(
    {"t", "utc", "u", "tm", "um", "tn", "un", "hn", "p", "ti", "l", "tg"});

/// Cuts off the text before the first `separator` that is not in double quotes.
std::string_view cut(std::string_view& text, char separator) {
    bool quoted = false;
    const auto* const end = std::ranges::find_if(text, [&](char letter) {
        quoted = quoted != (letter == '"');
        return letter == separator && !quoted;
    });
    const std::string_view part{text.begin(), end};
    text = {end == text.end() ? end : end + 1, text.end()};
    return part;
}

std::size_t index_of(std::string_view name, Names names, const char* what) {
    const auto found = std::ranges::find(names, lower_case(name));
    if (found == names.end()) {
        throw std::invalid_argument{std::string{"has the unknown "} + what + " " +
                                    quoted_text(name) + suggest_name(name, names)};
    }
    return static_cast<std::size_t>(found - names.begin());
}

/// Empty if it has a tag of the JVM's, which no line here carries.
std::optional<std::uint64_t> tag_set(std::string_view text, char separator) {
    std::uint64_t tags = 0;
    bool has_jvm_tag = false;
    do {
        const std::string_view given = cut(text, separator);
        const std::string name = lower_case(given);
        if (const auto* const own = std::ranges::find(tag_names, name); own != tag_names.end()) {
            tags |= std::uint64_t{1} << (own - tag_names.begin());
        } else if (std::ranges::count(jvm_log_tags(), name) != 0) {
            has_jvm_tag = true;
        } else {
            const std::string advice = suggest_name(name, tag_names, "-Xlog:");
            throw std::invalid_argument{
                "has the unknown tag " + quoted_text(given) +
                (advice.empty() ? suggest_name(name, jvm_log_tags(), "the JVM's ") : advice)};
        }
    } while (!text.empty());
    return has_jvm_tag ? std::nullopt : std::optional{tags};
}

/// Empty if it can select no line here.
std::optional<LogSettings::Selection> selection_of(std::string_view text) {
    LogSettings::Selection selection;
    std::string_view tags = cut(text, '=');
    if (!text.empty()) {
        selection.level = static_cast<LogLevel>(index_of(text, level_names, "level"));
    }
    selection.wildcard = tags == "all" || tags.ends_with('*');
    if (tags != "all") {
        tags.remove_suffix(selection.wildcard ? 1 : 0);
        const std::optional<std::uint64_t> set = tag_set(tags, '+');
        if (!set) {
            return std::nullopt;
        }
        selection.tags = *set;
    }
    return selection;
}

std::string output_of(std::string_view text) {
    if (text.empty() || text == "stdout" || text == "stderr") {
        return std::string{text.empty() ? "stdout" : text};
    }
    std::string path{text.substr(text.starts_with("file=") ? 5 : 0)};
    std::erase(path, '"');
    if (path.empty()) {
        throw std::invalid_argument{"names no file"};
    }
    return "file=" + path;
}

std::vector<Decorator> decorators_of(std::string_view text) {
    std::vector<Decorator> decorators;
    while (!text.empty() && text != "none") {
        const std::string_view name = cut(text, ',');
        const bool is_short = std::ranges::count(short_decorator_names, lower_case(name)) != 0;
        decorators.push_back(static_cast<Decorator>(
            index_of(name, is_short ? short_decorator_names : decorator_names, "decorator")));
    }
    std::ranges::sort(decorators);
    decorators.erase(std::unique(decorators.begin(), decorators.end()), decorators.end());
    return decorators;
}

void apply_option(std::string_view text, LogSettings& log) {
    constexpr auto names = std::to_array<std::string_view>({"filecount", "filesize"});
    const bool is_count = index_of(cut(text, '='), names, "option") == 0;
    const std::optional<FlagValue> value = parse_value(FlagKind::size, text);
    if (!value || *value > (is_count ? 1000 : static_cast<FlagValue>(tb))) {
        throw std::invalid_argument{is_count ? "needs a filecount from 0 to 1000"
                                             : "needs a filesize from 0 to 1t"};
    }
    if (!log.output.starts_with("file=")) {
        throw std::invalid_argument{"has an option for files, but names no file"};
    }
    if (is_count) {
        log.file_count = static_cast<unsigned>(*value);
    } else {
        log.file_bytes = static_cast<std::size_t>(*value);
    }
}

} // namespace

bool LogSettings::selects(std::string_view tags, LogLevel level) const {
    const std::uint64_t set = tag_set(tags, ',').value_or(0);
    const auto last = std::find_if(selections.rbegin(), selections.rend(), [&](const auto& entry) {
        return entry.wildcard ? (set & entry.tags) == entry.tags : set == entry.tags;
    });
    return last != selections.rend() && level <= last->level;
}

std::vector<std::string> apply_xlog(std::string_view text, std::vector<LogSettings>& logs) {
    if (text == "disable") {
        logs.clear();
        return {};
    }
    if (text == "async" || text == "async:drop" || text == "async:stall") {
        return {std::string{text}};
    }
    std::vector<std::string> ignored;
    std::string_view what = cut(text, ':');
    const std::string output = output_of(cut(text, ':'));
    const auto known = std::ranges::find(logs, output, &LogSettings::output);
    LogSettings& log = known != logs.end() ? *known : logs.emplace_back(LogSettings{output});
    for (what = what.empty() ? "all" : what; !what.empty();) {
        const std::string_view part = cut(what, ',');
        if (const std::optional<LogSettings::Selection> selection = selection_of(part)) {
            log.selections.push_back(*selection);
        } else {
            ignored.emplace_back(part);
        }
    }
    if (const std::string_view decorators = cut(text, ':'); !decorators.empty()) {
        log.decorators = decorators_of(decorators);
    }
    while (!text.empty()) {
        if (const std::string_view option = cut(text, ','); option.starts_with("foldmultilines=")) {
            ignored.emplace_back(option);
        } else {
            apply_option(option, log);
        }
    }
    return ignored;
}

std::string_view name_of(LogLevel level) { return level_names.at(static_cast<std::size_t>(level)); }

} // namespace tenure::detail
