#pragma once

#include "report/event.hpp"
#include "report/jdk8_pause.hpp"
#include "report/jdk8_records.hpp"

#include <optional>
#include <string_view>

namespace tenure::report {

/// Reads -Xloggc and -XX:+PrintGC, with or without details, as JDK 1.4 to 8 write them.
class Jdk8Parser {
public:
    Jdk8Parser(EventSink sink, UnreadLines& unread);
    Jdk8Parser(const Jdk8Parser&) = delete;
    Jdk8Parser& operator=(const Jdk8Parser&) = delete;

    void read(const Line& line);

    /// Gives up waiting for the details that follow a pause.
    void flush();

    /// At the end of the whole log.
    void finish();

private:
    void read_header(std::string_view line);
    void read_piece(const Line& line);
    void read_record(const Record& record);
    void read_concurrent(const Record& record);
    void identify_collector(std::string_view proven, std::string_view young_generation);
    void move_stamp_to_end(Event& event) const;
    void emit(Event event);

    EventSink sink_;
    UnreadLines& unread_;
    RecordReader records_;
    std::optional<Jdk8Pause> pause_; ///< until its details have been read
    std::string_view collector_;
    std::string_view young_generation_;
    bool rotated_ = false;
    bool cpu_times_due_ = false; ///< the next belong to a pause, not to a concurrent phase
    bool stamps_at_ends_ = false;
};

} // namespace tenure::report
