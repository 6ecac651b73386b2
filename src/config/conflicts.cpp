#include "config/conflicts.hpp"

#include "config/flag_text.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace tenure::detail {
namespace {

/// The values that are already final, by flag name.
using Decided = std::map<std::string_view, FlagValue>;

[[noreturn]] void refuse_pair(const Setting& first, const char* relation, const Setting& second) {
    refuse(second.source, quoted_text(first.word) + relation + quoted_text(second.word));
}

const Setting* switched_off(const Settings& settings, Collector collector) {
    const Setting* const setting = settings.find(flag_of(collector).name);
    return setting != nullptr && setting->value == 0 ? setting : nullptr;
}

bool obeys(const FlagOrder& order, FlagValue lower, FlagValue upper) {
    return order.ratio > 1 ? lower < upper : lower <= upper;
}

/// One word may stand for two flags, as -Xmn does.
void add_warning_once(Config& config, std::string warning) {
    if (config.warnings.empty() || config.warnings.back() != warning) {
        config.warnings.push_back(std::move(warning));
    }
}

/// A size for a part of the heap, such as -Xmn, never raises the heap's limit. As in HotSpot, one
/// that does not fit is cut to the most that does, with a warning. A limit from a stronger source
/// is left to fit(), which keeps the usual proportions.
FlagValue cut_to_heap(const Settings& settings, const Setting& part, Config& config) {
    const Setting* const limit = settings.find("MaxHeapSize");
    if (part.flag->sizes_whole_heap() || (limit != nullptr && limit->source > part.source)) {
        return part.value;
    }
    const auto heap = static_cast<FlagValue>(config.max_heap_bytes);
    for (const FlagOrder& order : flag_orders()) {
        if (order.lower == part.flag->name && order.upper == "MaxHeapSize" &&
            !obeys(order, part.value, heap)) {
            add_warning_once(config, quoted_text(part.word) + " does not fit the heap's limit of " +
                                         format_value(FlagKind::size, heap) +
                                         " and is cut to it. -Xmx raises the limit.");
            return order.ratio > 1 ? heap - 1 : heap;
        }
    }
    return part.value;
}

/// Moves `value` into order with the flags that are already decided. It lowers first: a value
/// raised to a decided one is still below whatever that one is below.
FlagValue fit(const Flag& flag, FlagValue value, const Decided& decided) {
    for (const FlagOrder& order : flag_orders()) {
        const auto upper = decided.find(order.upper);
        if (order.lower == flag.name && upper != decided.end() &&
            !obeys(order, value, upper->second)) {
            value = std::floor(upper->second / order.ratio);
        }
    }
    for (const FlagOrder& order : flag_orders()) {
        const auto lower = decided.find(order.lower);
        if (order.upper == flag.name && lower != decided.end() &&
            !obeys(order, lower->second, value)) {
            value = std::min(lower->second * order.ratio, flag.field.max);
        }
    }
    return value;
}

} // namespace

Collector choose_collector(const Settings& settings, Collector by_default) {
    const Setting* choice = nullptr;
    for (const Setting& setting : settings.all()) {
        if (!setting.flag->selects || setting.value == 0) {
            continue;
        }
        const Setting* const veto = switched_off(settings, *setting.flag->selects);
        if (veto != nullptr && veto->source == setting.source) {
            refuse_pair(*veto, " contradicts ", setting);
        }
        if (veto != nullptr && veto->source > setting.source) {
            continue;
        }
        if (choice != nullptr && choice->source == setting.source &&
            choice->flag->selects != setting.flag->selects) {
            refuse_pair(*choice, " selects a different collector from ", setting);
        }
        choice = &setting;
    }
    if (choice != nullptr) {
        return *choice->flag->selects;
    }
    if (const Setting* const veto = switched_off(settings, by_default)) {
        refuse(veto->source,
               quoted_text(veto->word) + " switches the default collector off: select another");
    }
    return by_default;
}

void drop_unused_settings(Settings& settings, Config& config) {
    const auto is_unused = [&](const Flag& flag) {
        return !flag.used_by.empty() && std::ranges::count(flag.used_by, config.collector) == 0;
    };
    for (const Setting& setting : settings.remove_if(is_unused)) {
        add_warning_once(config, quoted_text(setting.word) + " does not apply to " +
                                     std::string{config.descriptor().name} +
                                     ", which never collects.");
    }
}

void drop_settings_outside(const FlagScope& scope, Settings& settings, Config& config) {
    const auto is_outside = [&](const Flag& flag) {
        return std::ranges::count(scope.obeyed, flag.name) == 0;
    };
    for (const Setting& setting : settings.remove_if(is_outside)) {
        add_warning_once(config, quoted_text(setting.word) + " does not apply to " +
                                     std::string{scope.user} + ".");
    }
}

std::vector<std::string> broken_orders(const Settings& settings) {
    std::vector<std::string> faults;
    for (const FlagOrder& order : flag_orders()) {
        const Setting* const lower = settings.find(order.lower);
        const Setting* const upper = settings.find(order.upper);
        if (lower != nullptr && upper != nullptr && lower->source == upper->source &&
            !order.is_lenient && !obeys(order, lower->value, upper->value)) {
            const char* const relation =
                order.ratio > 1 ? " must be less than " : " must not exceed ";
            faults.push_back(complaint(upper->source, quoted_text(lower->word) + relation +
                                                          quoted_text(upper->word)));
        }
    }
    return faults;
}

void apply_settings(const Settings& settings, Config& config) {
    Decided decided;
    const auto decide = [&](const Flag& flag, std::optional<FlagValue> wanted) {
        if (wanted && !decided.contains(flag.name)) {
            const FlagValue value = fit(flag, *wanted, decided);
            decided.emplace(flag.name, value);
            flag.field.write(config, value);
        }
    };
    // Settings are decided strongest first, and then the defaults.
    const auto decide_all = [&](auto is_included) {
        std::for_each(settings.all().rbegin(), settings.all().rend(), [&](const Setting& setting) {
            if (setting.flag->field.write != nullptr && is_included(*setting.flag)) {
                decide(*setting.flag, cut_to_heap(settings, setting, config));
            }
        });
        for (const Flag& flag : flag_table()) {
            if (flag.field.read != nullptr && is_included(flag)) {
                decide(flag, flag.field.read(config));
            }
        }
    };
    decide_all(std::mem_fn(&Flag::sizes_whole_heap));
    decide_all(std::not_fn(&Flag::sizes_whole_heap));

    for (const Setting& setting : settings.all()) {
        if (setting.flag->field.write_text != nullptr) {
            setting.flag->field.write_text(config, setting.text);
        }
    }
}

} // namespace tenure::detail
