#include "commands.hpp"

#include <tenure/options.hpp>

#include <fmt/format.h>

#include <sstream>

namespace tenure::cli {
namespace {

constexpr std::string_view introduction =
    "A heap takes its flags from the string or `Options` given to `tenure::Heap`, and then from\n"
    "the environment variable `TENURE_OPTIONS`, which wins. White space separates flags.\n"
    "\n"
    "`-XX:+Name` turns a switch on and `-XX:-Name` turns it off. A size is a number of bytes, "
    "with\n"
    "an optional suffix `k`, `m`, `g` or `t` for powers of 1024. An unknown flag, a bad value or "
    "a\n"
    "contradiction is a `tenure::OptionError`, which lists them all.\n"
    "\n"
    "A JVM's line of flags can be given as it is. Its options that have no counterpart here are\n"
    "ignored, and one warning lists them: those of the launcher, such as `-server`, `-ea` and "
    "`-D`;\n"
    "every other `-XX` flag and log tag of HotSpot 8, 17 and 25; and `-Xlog:async`. Among them "
    "are\n"
    "flags for what Tenure always does, such as `ZGenerational` and `CMSParallelRemarkEnabled`, "
    "and\n"
    "`UseShenandoahGC`, which leaves the default collector.\n";

std::string collectors_of(const FlagHelp& flag) {
    return flag.collectors.empty() ? "all" : flag.collectors;
}

void print_indented(const std::string& paragraph) {
    constexpr std::size_t width = 76;
    std::istringstream words{paragraph};
    std::string line;
    for (std::string word; words >> word;) {
        if (!line.empty() && line.size() + word.size() >= width) {
            fmt::print("   {}\n", line);
            line.clear();
        }
        line += ' ' + word;
    }
    fmt::print("   {}\n", line);
}

std::string escaped(std::string_view text, std::string_view special) {
    std::string result;
    for (const char character : text) {
        if (special.find(character) != std::string_view::npos) {
            result += '\\';
        }
        result += character;
    }
    return result;
}

} // namespace

void print_flags() {
    fmt::print("{}", introduction);
    for (const FlagHelp& flag : flag_help()) {
        fmt::print("\n{}\n", flag.syntax);
        print_indented(flag.meaning);
        print_indented(
            fmt::format("Default: {}. Collectors: {}.", flag.default_value, collectors_of(flag)));
    }
}

void print_flags_as_markdown() {
    fmt::print("# Flags\n\n{}\n`tenure flags --markdown` prints this page.\n\n", introduction);
    fmt::print("| Flag | Default | Collectors | Meaning |\n| --- | --- | --- | --- |\n");
    for (const FlagHelp& flag : flag_help()) {
        fmt::print("| `{}` | {} | {} | {} |\n", escaped(flag.syntax, "|"),
                   escaped(flag.default_value, "|<*"), collectors_of(flag),
                   escaped(flag.meaning, "|<*"));
    }
}

} // namespace tenure::cli
