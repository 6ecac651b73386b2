#include "config/jvm_options.hpp"

#include "config/flag_text.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

constexpr std::string_view plain_launcher_options =
    "-server -client -d32 -d64 -ea -da -esa -dsa -enableassertions -disableassertions "
    "-enablesystemassertions -disablesystemassertions -noverify -showversion -verbose:class "
    "-verbose:jni -verbose:module --enable-preview -Xbatch -Xcheck:jni -Xcomp -Xdebug -Xdiag "
    "-Xfuture -Xincgc -Xint -Xmixed -Xnoagent -Xrs -XshowSettings -Xverify";

/// Each is followed by a value in the same word.
constexpr std::string_view launcher_prefixes =
    "-D -ea: -da: -enableassertions: -disableassertions: -agentlib: -agentpath: -javaagent: "
    "-splash: -Xbootclasspath: -Xbootclasspath/a: -Xbootclasspath/p: -Xmaxjitcodesize -Xrunjdwp: "
    "-Xshare: -XshowSettings: -Xss -Xverify:";

/// Each is followed by an equals sign and a value, or by the value as the next word.
constexpr std::string_view launcher_options_with_values =
    "-cp -classpath --class-path --module-path --add-exports --add-modules --add-opens --add-reads "
    "--enable-native-access --finalization --illegal-access --illegal-native-access "
    "--patch-module --sun-misc-unsafe-memory-access";

bool is_listed(std::string_view word, std::string_view list) {
    return std::ranges::count(words_of(list), word) != 0;
}

} // namespace

std::optional<JvmOption> jvm_option_in(std::string_view word) {
    if (constexpr std::string_view prefix = "-XX:"; word.starts_with(prefix)) {
        std::string_view name = word.substr(prefix.size());
        name.remove_prefix(name.starts_with('+') || name.starts_with('-') ? 1 : 0);
        name = name.substr(0, name.find_first_of("=:"));
        return std::ranges::count(jvm_flag_names(), name) != 0 ? std::optional{JvmOption{word}}
                                                               : std::nullopt;
    }
    const std::string_view label = word.substr(0, word.find('='));
    if (is_listed(label, launcher_options_with_values)) {
        return JvmOption{label, label == word};
    }
    const auto begins_word = [&](std::string_view prefix) {
        return word.starts_with(prefix) && word != prefix;
    };
    if (is_listed(word, plain_launcher_options) ||
        std::ranges::any_of(words_of(launcher_prefixes), begins_word)) {
        return JvmOption{label};
    }
    return std::nullopt;
}

} // namespace tenure::detail
