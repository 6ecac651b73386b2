#include "config/conflicts.hpp"

#include "config/flag_text.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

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

void check_orders(const Settings& settings) {
    for (const FlagOrder& order : flag_orders()) {
        const Setting* const lower = settings.find(order.lower);
        const Setting* const upper = settings.find(order.upper);
        if (lower != nullptr && upper != nullptr && lower->source == upper->source &&
            !obeys(order, lower->value, upper->value)) {
            refuse_pair(*lower, order.ratio > 1 ? " must be less than " : " must not exceed ",
                        *upper);
        }
    }
}

/// Lowers first: a value raised to a decided one is still below whatever that one is below.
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

void apply_settings(const Settings& settings, Config& config) {
    check_orders(settings);

    Decided decided;
    const auto decide = [&](const Flag& flag, std::optional<FlagValue> wanted) {
        if (wanted && !decided.contains(flag.name)) {
            const FlagValue value = fit(flag, *wanted, decided);
            decided.emplace(flag.name, value);
            flag.field.write(config, value);
        }
    };
    std::for_each(settings.all().rbegin(), settings.all().rend(), [&](const Setting& setting) {
        if (setting.flag->field.write != nullptr) {
            decide(*setting.flag, setting.value);
        }
    });
    for (const Setting& setting : settings.all()) {
        try {
            if (setting.flag->field.write_text != nullptr) {
                setting.flag->field.write_text(config, setting.text);
            }
        } catch (const std::invalid_argument& error) {
            refuse(setting.source, quoted_text(setting.word) + " " + error.what());
        }
    }
    for (const Flag& flag : flag_table()) {
        if (flag.field.read != nullptr) {
            decide(flag, flag.field.read(config));
        }
    }
}

} // namespace tenure::detail
