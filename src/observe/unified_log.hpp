#pragma once

#include "config/config.hpp"
#include "observe/observer.hpp"
#include "observe/unified_output.hpp"

namespace tenure::detail {

/// -Xlog: events as the lines of HotSpot's unified log.
class UnifiedLog final : public Observer {
public:
    /// Throws OptionError.
    UnifiedLog(const Config& config, Duration uptime);

    void on_event(const Event& event) override;

private:
    /// Starts the line with the collection's number.
    void line(const Event& event, std::string_view tags, const std::string& message,
              LogLevel level = LogLevel::info);

    // unified_log.cpp
    void write_settings();
    void write_stop(const Event& event);
    void write_like_zgc(const Event& event);
    void write_cycle(const Event& event);

    // unified_pauses.cpp
    void write_pause(const Event& event);
    void write_steps(const Event& event);
    void write_ages(const Event& event);
    void write_generations(const Event& event);
    void write_regions(const Event& event);

    const Config& config_;
    UnifiedOutput output_;
    Duration longest_stall_{};              ///< since the last line that reported it
    std::optional<std::uint64_t> major_id_; ///< of the latest major cycle
    std::optional<Event> first_of_stop_;
    Duration last_stop_end_{};
    std::size_t old_before_sweep_ = 0;
};

/// The name, and the cause in brackets.
std::string title_of(const Event& event);

} // namespace tenure::detail
