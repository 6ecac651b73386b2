// All that the library outside src/collectors/ knows of a collector.
#pragma once

#include <tenure/options.hpp>

#include <array>
#include <span>
#include <stdexcept>
#include <string_view>

namespace tenure::detail {

/// When a collector moves objects. It decides which shared flags apply, and what the counters show.
enum class Moving {
    unstated,
    in_pauses,
    concurrently, ///< this needs the colour bits of an 8-byte reference
    never, ///< nor does it free anything, so it is not collected when idle or listed for users
};

/// Which of HotSpot's ways of logging a collector's events are printed in, so that tools read them.
enum class LogDialect {
    unstated,
    generations,          ///< young and full pauses on one thread
    adaptive_generations, ///< the same on several threads, with adaptive sizes
    swept_generations,    ///< the same, and concurrent cycles that sweep the old generation
    regions,              ///< pauses that count regions, and concurrent marking cycles
    cycles,               ///< minor and major concurrent cycles, which the format of JDK 8 lacks
    settings_only,        ///< no events, so just the unified log's opening lines
};

/// What the dialects that have generations call them and the three steps of a full pause.
struct LogNames {
    const char* young = "";
    const char* old = "";
    std::array<const char*, 3> full_steps{"Phase 1: Mark live objects",
                                          "Phase 2: Compute new object addresses",
                                          "Phase 4: Move objects"};
};

struct CollectorFacts {
    std::string_view name{};      ///< for people, as in "G1"
    std::string_view long_name{}; ///< for a log's first line, by which parsers know the collector
    std::string_view flag{};      ///< what follows -XX:+ to select it
    std::string_view meaning{};   ///< that flag's entry in the reference
    Moving moving = Moving::unstated;
    LogDialect dialect = LogDialect::unstated;
    LogNames log_names{};
};

/// Each is `constinit`, so one that leaves out a fact does not compile.
struct CollectorDescriptor : CollectorFacts {
    constexpr explicit CollectorDescriptor(const CollectorFacts& facts) : CollectorFacts{facts} {
        if (name.empty() || long_name.empty() || flag.empty() || meaning.empty() ||
            moving == Moving::unstated || dialect == LogDialect::unstated) {
            throw std::logic_error{"a collector's descriptor must state every fact but log_names"};
        }
    }

    [[nodiscard]] constexpr bool collects() const { return moving != Moving::never; }

    /// Whether JDK 8 has a format for its log. If not, the flags of JDK 8 give the unified one.
    [[nodiscard]] constexpr bool has_legacy_format() const {
        return dialect != LogDialect::cycles && dialect != LogDialect::settings_only;
    }
};

// The registry in src/collectors/ defines these.

/// In the order of the manual.
std::span<const Collector> all_collectors();

/// Throws OptionError for a value outside the enumeration.
const CollectorDescriptor& descriptor_of(Collector collector);

} // namespace tenure::detail
