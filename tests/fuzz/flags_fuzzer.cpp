// Any text is either refused in a short, printable message, or gives a Config that a heap can use.

#include "config/config.hpp"
#include "config/flag_text.hpp"
#include "require.hpp"

#include <tenure/errors.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <sstream>

namespace tenure::test {
namespace {

void check_config(const detail::Config& config) {
    const std::size_t region = config.region_bytes;
    const std::size_t heap = config.max_heap_bytes;
    const std::size_t least_young = config.new_size.value_or(region);
    const std::size_t most_young = config.max_new_size.value_or(least_young);
    require(std::has_single_bit(region) && heap >= 4 * region, "the heap has four regions");
    for (const std::size_t bytes : {heap, config.initial_heap_bytes, least_young, most_young}) {
        require(bytes > 0 && bytes % region == 0, "sizes are whole regions");
    }
    require(config.min_heap_bytes <= config.initial_heap_bytes && config.initial_heap_bytes <= heap,
            "the heap's sizes are in order");
    require(least_young <= most_young && most_young < heap, "the young sizes are in order");
    require(config.tlab_size < heap && config.soft_max_heap_bytes.value_or(0) <= heap,
            "nothing exceeds the heap");
    require(config.min_heap_free_ratio <= config.max_heap_free_ratio.value_or(100),
            "the free ratios are in order");
    require(config.parallel_gc_threads > 0 && config.concurrent_threads() > 0, "there are workers");
    require(config.log_gc_file.find('\0') == std::string::npos &&
                config.heap_dump_path.find('\0') == std::string::npos,
            "paths are whole C strings");
    for (const detail::LogSettings& log : config.logs) {
        require(log.output.find('\0') == std::string::npos, "paths are whole C strings");
        require(!log.selects("gc", detail::LogLevel::trace) ||
                    log.selects("gc", detail::LogLevel::info),
                "a level includes those above it");
    }
    require(!detail::final_flags(config).empty(), "the flags can be printed");
}

void check_refusal(const char* message) {
    std::istringstream lines{message};
    for (std::string line; std::getline(lines, line);) {
        require(line.size() < 1000, "each complaint is short");
        require(std::ranges::all_of(line, [](char byte) { return byte >= ' ' && byte <= '~'; }),
                "a refusal is printable");
    }
}

/// A well-formed flag, whose number is often at an end of its range.
std::string any_flag(std::minstd_rand& random) {
    const auto table = detail::flag_table();
    const detail::Flag& flag = table[random() % table.size()];
    const detail::FlagField& field = detail::field_of(flag);
    std::string word = detail::syntax_of(flag);
    if (field.kind == detail::FlagKind::toggle) {
        std::ranges::replace(word, '+', random() % 3 == 0 ? '-' : '+');
        return word;
    }
    if (field.kind == detail::FlagKind::text) {
        return word.substr(0, word.size() - field.placeholder.size()) + "gc";
    }
    const double between =
        std::floor(std::pow(field.max, std::uniform_real_distribution{}(random)));
    const std::array values{field.min, field.max, between, between};
    return word.substr(0, word.find('<')) +
           detail::format_value(field.kind, values.at(random() % values.size()));
}

} // namespace
} // namespace tenure::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Changing bytes nearly always spoils a name, so half the changes add whole flags instead.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
    std::minstd_rand random{seed};
    if (random() % 2 == 0) {
        return LLVMFuzzerMutate(data, size, most);
    }
    std::string text{data, data + (random() % 4 == 0 ? 0 : size)};
    for (auto left = 1 + random() % 4; left > 0; --left) {
        const bool to_environment = random() % 4 == 0 && text.find('|') == std::string::npos;
        text += (to_environment ? '|' : ' ') + tenure::test::any_flag(random);
    }
    return text.copy(reinterpret_cast<char*>(data), most);
}

/// What follows a "|" goes into TENURE_OPTIONS.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text{data, data + size};
    const std::size_t bar = text.find('|');
    // setenv() would keep every value for ever.
    static std::string variable;
    unsetenv("TENURE_OPTIONS");
    variable = "TENURE_OPTIONS=" + (bar == std::string::npos ? "" : text.substr(bar + 1));
    putenv(variable.data());
    try {
        tenure::test::check_config(tenure::detail::resolve_config({.flags = text.substr(0, bar)}));
    } catch (const tenure::OptionError& error) {
        tenure::test::check_refusal(error.what());
    }
    return 0;
}
