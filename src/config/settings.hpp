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
    /// Adds the flags in `text`. Sources are added weakest first. A word that is wrong is
    /// left out, and kept for faults().
    void parse(std::string_view text, Source source);

    /// A message for each such word, in order.
    [[nodiscard]] std::vector<std::string> faults() const;

    /// The options that only a JVM has a use for, and unknown ones if IgnoreUnrecognizedVMOptions
    /// is on.
    [[nodiscard]] std::vector<std::string> ignored() const;

    /// Takes out the settings of the flags that are `unwanted`, and returns them.
    std::vector<Setting> remove_if(const std::function<bool(const Flag&)>& unwanted);

    /// Null if the flag was not given.
    [[nodiscard]] const Setting* find(std::string_view name) const;

    /// The weakest and earliest comes first.
    [[nodiscard]] const std::vector<Setting>& all() const { return settings_; }

private:
    /// A word that sets nothing.
    struct Leftover {
        enum class Kind { jvm_option, unknown, faulty };

        Kind kind;
        Source source;
        std::string text; ///< the complaint about a faulty one, and otherwise the word
    };

    /// Returns false if the word names no flag. Throws std::invalid_argument.
    bool parse_word(std::string_view word, Source source);
    [[nodiscard]] bool is_ignored(const Leftover& leftover) const;

    std::vector<Setting> settings_;
    std::vector<Leftover> leftovers_;
};

/// The reason, after the place that the faulty flags came from.
std::string complaint(Source source, const std::string& reason);

/// Throws an OptionError with that.
[[noreturn]] void refuse(Source source, const std::string& reason);

} // namespace tenure::detail
