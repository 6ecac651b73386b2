#pragma once

#include "config/config.hpp"
#include "events/heap_event.hpp"
#include "observe/log_text.hpp"

#include <memory>

namespace tenure::detail {

/// The pieces of which every dialect makes its lines in the format of JDK 8.
class LegacyText {
public:
    LegacyText(const Config& config, Duration uptime) : config_{config}, clock_{uptime} {}

    static std::string change(std::size_t before, HeapUse::Space after);
    static std::string heap_change(const Event& event);
    static std::string secs(Duration duration);
    static std::string metaspace(const Event& event);

    [[nodiscard]] std::string stamp(Duration uptime);

    /// The end of a line.
    [[nodiscard]] std::string times(const Event& event) const;

    /// What PrintTenuringDistribution and PrintAdaptiveSizePolicy add to a young pause.
    [[nodiscard]] std::string young_extras(const Event& event) const {
        return ages_text(event) + sizing_text(event);
    }

private:
    [[nodiscard]] std::string ages_text(const Event& event) const;
    [[nodiscard]] std::string sizing_text(const Event& event) const;

    const Config& config_;
    const LogDialect dialect_ = config_.descriptor().dialect;
    LogClock clock_;
};

/// One dialect's lines in that format.
class LegacyDialect {
public:
    [[nodiscard]] virtual std::string pause_text(const HeapEvent& event) = 0;

    /// For the start or the end of a concurrent phase. It may be empty.
    [[nodiscard]] virtual std::string phase_text(const HeapEvent& event) = 0;

    virtual ~LegacyDialect() = default;
};

/// For the three dialects that have generations.
std::unique_ptr<LegacyDialect> make_legacy_generations(const Config& config, LegacyText& text);
std::unique_ptr<LegacyDialect> make_legacy_regions(const Config& config, LegacyText& text);

} // namespace tenure::detail
