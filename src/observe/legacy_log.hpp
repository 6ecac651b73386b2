#pragma once

#include "observe/legacy_heap.hpp"
#include "observe/legacy_text.hpp"
#include "observe/log_file.hpp"
#include "observe/observer.hpp"

namespace tenure::detail {

/// -Xloggc and the Print flags: events in the format of JDK 8.
class LegacyLog final : public Observer {
public:
    /// Throws OptionError.
    LegacyLog(const Config& config, Duration uptime);

    void on_event(const HeapEvent& event) override;

private:
    [[nodiscard]] std::string pause_text(const HeapEvent& event);

    const Config& config_;
    LogFile file_;
    LegacyText text_;
    LegacyHeap heap_{config_};
    const std::unique_ptr<LegacyDialect> dialect_;
    std::optional<Event> first_of_stop_;
    Duration last_stop_end_{};
};

} // namespace tenure::detail
