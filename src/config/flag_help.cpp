#include "config/compression.hpp"
#include "config/flag_text.hpp"

#include <algorithm>

// The views of the flag table that people read.

namespace tenure {
namespace detail {
namespace {

/// Stands for a value that the collector chooses as it runs.
constexpr const char* automatic = "automatic";

std::optional<FlagValue> value_in(const Config& config, const Flag& flag) {
    if (!flag.collector_name.empty()) {
        return config.collector == flag.selects ? 1 : 0;
    }
    return flag.field.read(config);
}

std::string default_of(const Flag& flag) {
    if (!flag.default_text.empty()) {
        return std::string{flag.default_text};
    }
    if (flag.field.kind == FlagKind::text) {
        return "none";
    }
    const std::optional<FlagValue> value = value_in(Config{}, flag);
    if (!value) {
        return automatic;
    }
    if (flag.field.kind == FlagKind::toggle) {
        return *value != 0 ? "on" : "off";
    }
    return format_value(flag.field.kind, *value);
}

std::string meaning_of(const Flag& flag) {
    std::string meaning{flag.meaning};
    const char* joint = " Sets ";
    for (const std::string_view name : flag.stands_for) {
        meaning.append(joint).append(name);
        joint = " and ";
    }
    if (!flag.stands_for.empty()) {
        meaning += '.';
    } else if (flag.field.kind != FlagKind::toggle && flag.field.kind != FlagKind::text) {
        meaning += " From " + range_of(flag.field);
        meaning += flag.as_default ? ", or " + format_value(flag.field.kind, *flag.as_default) +
                                         " for the default."
                                   : ".";
    }
    return meaning;
}

std::string users_of(const Flag& flag) {
    std::string names;
    for (const Collector collector : flag.used_by) {
        names.append(names.empty() ? "" : ", ").append(flag_of(collector).collector_name);
    }
    return names;
}

std::string final_value(const Config& config, const Flag& flag) {
    if (flag.field.kind == FlagKind::text) {
        return flag.field.read_text(config);
    }
    const std::optional<FlagValue> value = value_in(config, flag);
    if (!value) {
        return automatic;
    }
    if (flag.field.kind == FlagKind::toggle) {
        return *value != 0 ? "true" : "false";
    }
    return format_value(FlagKind::decimal, *value);
}

const char* type_column(FlagKind kind) {
    switch (kind) {
    case FlagKind::toggle:
        return "     bool ";
    case FlagKind::size:
        return "   size_t ";
    case FlagKind::count:
        return "     uint ";
    case FlagKind::text:
        return "    ccstr ";
    case FlagKind::decimal:
        break;
    }
    return "   double ";
}

} // namespace

std::string final_flags(const Config& config) {
    constexpr std::size_t name_width = 40;
    std::vector<const Flag*> flags;
    for (const Flag& flag : flag_table()) {
        if (flag.stands_for.empty()) {
            flags.push_back(&flag);
        }
    }
    std::ranges::sort(flags, {}, &Flag::name);

    std::string text = "[Global flags]\n";
    for (const Flag* flag : flags) {
        std::string name{flag->name};
        name.resize(std::max(name.size(), name_width), ' ');
        text += type_column(flag->field.kind) + name + " = " + final_value(config, *flag) + '\n';
    }
    return text;
}

std::string flags_to_print(const Config& config) {
    std::string text;
    if (config.print_command_line_flags) {
        text = syntax_of(flag_of(config.collector)) +
               " -XX:InitialHeapSize=" + std::to_string(config.initial_heap_bytes) +
               " -XX:MaxHeapSize=" + std::to_string(config.max_heap_bytes) + config.command_line +
               '\n';
    }
    return config.print_flags_final ? text + final_flags(config) : text;
}

} // namespace detail

std::vector<FlagHelp> flag_help() {
    std::vector<FlagHelp> help;
    for (const detail::Flag& flag : detail::flag_table()) {
        const detail::Flag& target = detail::target_of(flag);
        help.push_back({detail::syntax_of(flag), detail::default_of(target),
                        detail::users_of(target), detail::meaning_of(flag)});
    }
    return help;
}

std::vector<CollectorHelp> collector_help() {
    std::vector<CollectorHelp> help;
    for (const Collector collector : detail::all_collectors()) {
        if (detail::is_built_in(collector) && detail::descriptor_of(collector).collects()) {
            help.push_back(help_for(collector));
        }
    }
    return help;
}

CollectorHelp help_for(Collector collector) {
    const detail::Flag& flag = detail::flag_of(collector);
    return {collector, std::string{flag.collector_name}, detail::syntax_of(flag)};
}

} // namespace tenure
