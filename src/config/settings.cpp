#include "config/settings.hpp"

#include "config/flag_text.hpp"

#include <tenure/errors.hpp>

#include <algorithm>
#include <utility>

namespace tenure::detail {
namespace {

/// A word cut into its parts, whether or not they suit the flag.
struct Spelling {
    const Flag* flag = nullptr;
    std::optional<bool> sign{};
    std::optional<std::string_view> value{};
};

Spelling split_xx(std::string_view rest) {
    Spelling spelling;
    if (rest.starts_with('+') || rest.starts_with('-')) {
        spelling.sign = rest.front() == '+';
        rest.remove_prefix(1);
    }
    if (const std::size_t equals = rest.find('='); equals != std::string_view::npos) {
        spelling.value = rest.substr(equals + 1);
        rest = rest.substr(0, equals);
    }
    spelling.flag = rest.starts_with('-') ? nullptr : find_flag(rest);
    return spelling;
}

Spelling split(std::string_view word) {
    constexpr std::string_view prefix = "-XX:";
    if (word.starts_with(prefix)) {
        return split_xx(word.substr(prefix.size()));
    }
    for (const Flag& flag : flag_table()) {
        if (flag.has_xx_prefix() || !word.starts_with(flag.name)) {
            continue;
        }
        if (field_of(flag).kind != FlagKind::toggle) {
            return {.flag = &flag, .value = word.substr(flag.name.size())};
        }
        if (word == flag.name) {
            return {.flag = &flag, .sign = true};
        }
    }
    return {};
}

const char* description_of(FlagKind kind) {
    if (kind == FlagKind::size) {
        return "a whole number of bytes, or of k, m, g or t,";
    }
    return kind == FlagKind::count ? "a whole number" : "a number";
}

FlagValue value_of(const Spelling& spelling, std::string_view word, Source source) {
    const Flag& flag = *spelling.flag;
    const FlagField& field = field_of(flag);
    if (field.kind == FlagKind::toggle) {
        if (!spelling.sign || spelling.value) {
            refuse(source, quoted_text(word) + " is switched by a sign: write " + syntax_of(flag) +
                               " or -XX:-" + std::string{flag.name});
        }
        return *spelling.sign ? 1 : 0;
    }
    if (spelling.sign || !spelling.value) {
        refuse(source, quoted_text(word) + " takes a value and no sign: write " + syntax_of(flag));
    }
    if (field.kind == FlagKind::text) {
        if (spelling.value->empty()) {
            refuse(source, quoted_text(word) + " lacks its value: write " + syntax_of(flag));
        }
        // The system would take what comes before it for the whole path.
        if (spelling.value->find('\0') != std::string_view::npos) {
            refuse(source, quoted_text(word) + " has a NUL byte in its value");
        }
        return 0;
    }
    const std::optional<FlagValue> value = parse_value(field.kind, *spelling.value);
    if (!value || *value < field.min || *value > field.max) {
        refuse(source, quoted_text(word) + (value ? " is out of range: " : " has a bad value: ") +
                           syntax_of(flag) + " takes " + description_of(field.kind) + " from " +
                           range_of(field));
    }
    return *value;
}

} // namespace

void Settings::parse(std::string_view text, Source source) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    constexpr std::string_view white_space = " \t\n\v\f\r";
    if (text.starts_with(byte_order_mark)) {
        text.remove_prefix(byte_order_mark.size());
    }
    std::size_t start = text.find_first_not_of(white_space);
    while (start != std::string_view::npos) {
        // White space in double quotes is part of a path.
        std::size_t end = text.find_first_of(white_space, start);
        const std::size_t opening = text.substr(0, end).find('"', start);
        if (const std::size_t closing = text.find('"', opening + 1);
            opening != std::string_view::npos && closing != std::string_view::npos) {
            end = text.find_first_of(white_space, closing);
        }
        parse_word(text.substr(start, end - start), source);
        start = text.find_first_not_of(white_space, end);
    }
}

void Settings::parse_word(std::string_view word, Source source) {
    const Spelling spelling = split(word);
    if (spelling.flag == nullptr) {
        refuse(source, "unknown flag " + quoted_text(word) + ": the nearest is " +
                           syntax_of(nearest_flag(word)));
    }
    const FlagValue value = value_of(spelling, word, source);
    if (spelling.flag->field.kind == FlagKind::text) {
        settings_.push_back(
            {spelling.flag, value, source, std::string{word}, std::string{*spelling.value}});
        return;
    }
    const auto set = [&](const Flag* flag) {
        std::erase_if(settings_, [&](const Setting& earlier) { return earlier.flag == flag; });
        settings_.push_back({flag, value, source, std::string{word}});
    };
    if (spelling.flag->stands_for.empty()) {
        set(spelling.flag);
    }
    for (const std::string_view name : spelling.flag->stands_for) {
        set(find_flag(name));
    }
}

std::vector<Setting> Settings::remove_if(const std::function<bool(const Flag&)>& unwanted) {
    std::vector<Setting> removed;
    for (Setting& setting : std::exchange(settings_, {})) {
        (unwanted(*setting.flag) ? removed : settings_).push_back(std::move(setting));
    }
    return removed;
}

const Setting* Settings::find(std::string_view name) const {
    const auto found = std::ranges::find(settings_, find_flag(name), &Setting::flag);
    return found == settings_.end() ? nullptr : &*found;
}

void refuse(Source source, const std::string& reason) {
    if (source == Source::environment) {
        throw OptionError{"in TENURE_OPTIONS, " + reason};
    }
    throw OptionError{source == Source::typed_options ? "in tenure::Options, " + reason : reason};
}

} // namespace tenure::detail
