#pragma once

#include "report/event.hpp"
#include "report/unread_lines.hpp"

#include <functional>
#include <string>
#include <vector>

namespace tenure::report {

/// What lies between a pair of brackets in JDK 8's format.
struct Record {
    std::string text; ///< without the inner records
    Stamp stamp;
    std::vector<Record> inner;

    /// Whether the text of a record directly inside starts so.
    bool holds(std::string_view start) const;
};

/// Matches brackets across lines. A pause is a tree of records, with the output of other flags, of
/// other threads and of the program anywhere inside it.
class RecordReader {
public:
    using Sink = std::function<void(const Record&)>;

    /// The sink gets each outermost record as it closes. A concurrent phase counts as one wherever
    /// it is, since another thread wrote it.
    RecordReader(Sink sink, UnreadLines& unread) : sink_{std::move(sink)}, unread_{unread} {}

    void read(const Line& line);

    /// Gives up on any record that is still open, and counts its first line as unread.
    void abandon();

    bool inside_record() const { return !open_.empty(); }

private:
    void append(std::string_view text);
    void read_whole(std::string_view text, std::string_view before, const Line& line);
    void open(std::string_view start, std::string_view before, const Line& line);
    void close(std::string_view before, const Line& line);
    void close_unopened(std::string_view before, const Line& line);
    void deliver(Record record);
    bool awaits_scavenge(const Line& line) const;

    Sink sink_;
    UnreadLines& unread_;
    std::vector<Record> open_; ///< the outermost first
    Excerpt first_line_;       ///< of the outermost
    bool other_open_ = false;  ///< a bracket outside any event, such as a class histogram's
};

} // namespace tenure::report
