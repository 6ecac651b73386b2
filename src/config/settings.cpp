#include "config/settings.hpp"

#include "config/flag_text.hpp"
#include "config/jvm_options.hpp"
#include "config/suggestions.hpp"

#include <tenure/errors.hpp>

#include <algorithm>
#include <stdexcept>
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
    if (word == "-Xlog") {
        return {.flag = find_flag("-Xlog:"), .value = "all"};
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

void check_text(const Flag& flag, std::string_view text) {
    if (text.empty()) {
        throw std::invalid_argument{"lacks its value: write " + syntax_of(flag)};
    }
    // The system would take what comes before it for the whole path.
    if (text.find('\0') != std::string_view::npos) {
        throw std::invalid_argument{"has a NUL byte in its value"};
    }
    Config trial;
    flag.field.write_text(trial, text);
}

/// Empty for a value that asks for the default. Throws std::invalid_argument with words that
/// complete "'-Xflag' ...".
std::optional<FlagValue> value_of(const Spelling& spelling) {
    const Flag& flag = *spelling.flag;
    const FlagField& field = field_of(flag);
    if (field.kind == FlagKind::toggle) {
        if (!spelling.sign || spelling.value) {
            throw std::invalid_argument{"is switched by a sign: write " + syntax_of(flag) +
                                        " or -XX:-" + std::string{flag.name}};
        }
        return *spelling.sign ? 1 : 0;
    }
    if (spelling.sign || !spelling.value) {
        throw std::invalid_argument{"takes a value and no sign: write " + syntax_of(flag)};
    }
    if (field.kind == FlagKind::text) {
        check_text(flag, *spelling.value);
        return 0;
    }
    const std::optional<FlagValue> value = parse_value(field.kind, *spelling.value);
    if (const std::optional<FlagValue> as_default = target_of(flag).as_default;
        as_default && (*spelling.value == "-1" ? as_default == -1 : value == as_default)) {
        return std::nullopt;
    }
    if (!value || *value < field.min || *value > field.max) {
        throw std::invalid_argument{(value ? "is out of range: " : "has a bad value: ") +
                                    syntax_of(flag) + " takes " + description_of(field.kind) +
                                    " from " + range_of(field)};
    }
    return value;
}

} // namespace

void Settings::parse(std::string_view text, Source source) {
    using enum Leftover::Kind;
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) {
        text.remove_prefix(byte_order_mark.size());
    }
    bool awaits_value = false;
    for (const std::string_view word : words_of(text)) {
        try {
            if ((std::exchange(awaits_value, false) && !word.starts_with('-')) ||
                parse_word(word, source)) {
                continue;
            }
            const std::optional<JvmOption> option = jvm_option_in(word);
            awaits_value = option && option->takes_next_word;
            leftovers_.push_back({option ? jvm_option : unknown, source,
                                  std::string{option ? option->label : word}});
        } catch (const std::invalid_argument& error) {
            leftovers_.push_back({faulty, source, quoted_text(word) + " " + error.what()});
        }
    }
}

bool Settings::parse_word(std::string_view word, Source source) {
    const Spelling spelling = split(word);
    if (spelling.flag == nullptr) {
        return false;
    }
    const std::optional<FlagValue> value = value_of(spelling);
    if (spelling.flag->field.kind == FlagKind::text) {
        settings_.push_back(
            {spelling.flag, 0, source, std::string{word}, std::string{*spelling.value}});
        return true;
    }
    const auto set = [&](const Flag* flag) {
        std::erase_if(settings_, [&](const Setting& earlier) { return earlier.flag == flag; });
        if (value) {
            settings_.push_back({flag, *value, source, std::string{word}});
        }
    };
    if (spelling.flag->stands_for.empty()) {
        set(spelling.flag);
    }
    for (const std::string_view name : spelling.flag->stands_for) {
        set(find_flag(name));
    }
    return true;
}

bool Settings::is_ignored(const Leftover& leftover) const {
    if (leftover.kind != Leftover::Kind::unknown) {
        return leftover.kind == Leftover::Kind::jvm_option;
    }
    const Setting* const lenient = find("IgnoreUnrecognizedVMOptions");
    return lenient != nullptr && lenient->value != 0;
}

std::vector<std::string> Settings::faults() const {
    std::vector<std::string> faults;
    for (const Leftover& leftover : leftovers_) {
        if (leftover.kind == Leftover::Kind::faulty) {
            faults.push_back(complaint(leftover.source, leftover.text));
        } else if (!is_ignored(leftover)) {
            faults.push_back(complaint(leftover.source, "unknown flag " +
                                                            quoted_text(leftover.text) +
                                                            suggest_flag(leftover.text)));
        }
    }
    return faults;
}

std::vector<std::string> Settings::ignored() const {
    std::vector<std::string> words;
    for (const Leftover& leftover : leftovers_) {
        if (is_ignored(leftover)) {
            words.push_back(leftover.text);
        }
    }
    return words;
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

std::string complaint(Source source, const std::string& reason) {
    if (source == Source::environment) {
        return "in TENURE_OPTIONS, " + reason;
    }
    return source == Source::typed_options ? "in tenure::Options, " + reason : reason;
}

void refuse(Source source, const std::string& reason) {
    throw OptionError{complaint(source, reason)};
}

} // namespace tenure::detail
