#pragma once

#include "config/flag_table.hpp"

#include <functional>
#include <string>

namespace tenure::detail {

/// Where a setting came from, weakest first.
enum class Source { typed_options, flag_string, environment };

/// A value for one flag, within its range. The flag is never a shorthand.
struct Setting {
    const Flag* flag;
    FlagValue value;
    Source source;
    std::string word;   ///< as the user wrote it
    std::string text{}; ///< the value of a flag that takes text
};

/// The last setting of each flag that was given, or all of them if it takes text.
class Settings {
public:
    /// Adds the flags in `text`. Sources are added weakest first. Throws OptionError.
    void parse(std::string_view text, Source source);

    /// Takes out the settings of the flags that are `unwanted`, and returns them.
    std::vector<Setting> remove_if(const std::function<bool(const Flag&)>& unwanted);

    /// Null if the flag was not given.
    [[nodiscard]] const Setting* find(std::string_view name) const;

    /// The weakest and earliest comes first.
    [[nodiscard]] const std::vector<Setting>& all() const { return settings_; }

private:
    void parse_word(std::string_view word, Source source);

    std::vector<Setting> settings_;
};

/// Throws an OptionError that says where the faulty flags came from.
[[noreturn]] void refuse(Source source, const std::string& reason);

} // namespace tenure::detail
