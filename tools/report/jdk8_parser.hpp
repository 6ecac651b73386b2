#pragma once

#include "report/event.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace tenure::report {

/// Reads -Xloggc and -XX:+PrintGC, with or without details. A pause is a tree of bracketed
/// records, which can span lines and have another thread's records and program output inside it.
class Jdk8Parser {
public:
    explicit Jdk8Parser(EventSink sink) : sink_{std::move(sink)} {}

    void read(std::string_view line);

    /// Gives up waiting for the details that follow a pause.
    void finish();

private:
    void read_header(std::string_view line);
    void read_g1_detail(std::string_view line);
    void read_records(std::string_view line);
    void read_concurrent(std::string_view record, const Stamp& stamp);
    void open_record(std::string_view rest, std::string_view before);
    void close_record();
    void close_inner(std::string_view record);
    void close_pause(std::string_view record);
    void emit_part(std::string_view name, double seconds);
    void emit(Event& event);

    EventSink sink_;
    std::string_view collector_;
    bool rotated_ = false;
    std::vector<std::string> open_; ///< the text of each, outermost first, without inner records
    Event pause_;
    bool pause_closed_ = false;
};

} // namespace tenure::report
