#pragma once

#include "config/config.hpp"
#include "observe/observer.hpp"
#include "observe/unified_cycles.hpp"
#include "observe/unified_pauses.hpp"

namespace tenure::detail {

/// -Xlog: events as the lines of HotSpot's unified log.
class UnifiedLog final : public Observer {
public:
    /// Throws OptionError.
    UnifiedLog(const Config& config, Duration uptime);

    void on_event(const HeapEvent& event) override;
    /// A line that no event stands for.
    void note(Duration uptime, std::string_view tags, const std::string& message);

private:
    void write_settings();
    void write_stop(const Event& event);

    const Config& config_;
    const LogDialect dialect_ = config_.descriptor().dialect;
    UnifiedOutput output_;
    UnifiedPauses pauses_{config_, output_};
    UnifiedCycles cycles_{config_, output_};
    std::optional<Event> first_of_stop_;
    Duration last_stop_end_{};
};

} // namespace tenure::detail
