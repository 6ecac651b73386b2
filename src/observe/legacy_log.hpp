#pragma once

#include "config/config.hpp"
#include "observe/log_file.hpp"
#include "observe/log_text.hpp"
#include "observe/observer.hpp"

namespace tenure::detail {

/// -Xloggc and the Print flags: events in the format of JDK 8, for Serial, Parallel, CMS and G1.
class LegacyLog final : public Observer {
public:
    /// Throws OptionError.
    LegacyLog(const Config& config, Duration uptime);

    void on_event(const Event& event) override;

private:
    // legacy_log.cpp
    [[nodiscard]] std::string stamp(Duration uptime);
    [[nodiscard]] std::string command_line() const;
    [[nodiscard]] std::string pause_text(const Event& event);
    [[nodiscard]] std::string young_text(const Event& event);
    [[nodiscard]] std::string full_text(const Event& event);
    [[nodiscard]] std::string ages_text(const Event& event) const;
    [[nodiscard]] std::string sizing_text(const Event& event) const;

    // legacy_cycles.cpp
    [[nodiscard]] std::string cms_pause_text(const Event& event);
    [[nodiscard]] std::string cms_phase_text(const Event& event);
    [[nodiscard]] std::string g1_pause_text(const Event& event);
    [[nodiscard]] std::string g1_details_text(const Event& event) const;
    [[nodiscard]] std::string g1_phase_text(const Event& event);

    // Pieces of lines.
    static std::string change(std::size_t before, HeapUse::Space after);
    static std::string heap_change(const Event& event);
    static std::string secs(Duration duration);
    static std::string metaspace(const Event& event);

    /// The end of a line.
    [[nodiscard]] std::string times(const Event& event) const;

    const Config& config_;
    LogFile file_;
    LogClock clock_;
    std::optional<Event> first_of_stop_;
    std::optional<Event> failed_promotion_; ///< CMS prints it with the full pause that follows
    Duration last_stop_end_{};
};

} // namespace tenure::detail
