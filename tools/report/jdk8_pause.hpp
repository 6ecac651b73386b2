#pragma once

#include "report/event.hpp"
#include "report/jdk8_records.hpp"

#include <string_view>
#include <vector>

namespace tenure::report {

/// One pause in JDK 8's format, in the terms of the unified one.
class Jdk8Pause {
public:
    /// The record must open a pause and have a duration.
    explicit Jdk8Pause(const Record& record);

    /// G1 writes its sizes and parts on lines of their own, after the record.
    void read_g1_detail(std::string_view line);
    bool awaits_g1_details() const { return event_.collector == "G1" && !event_.heap; }

    /// Its time is the record's stamp. Its collector is empty unless the record proves it.
    Event event() const;
    const std::vector<Event>& parts() const { return parts_; }

    /// Empty if the record does not name it.
    std::string_view young_generation() const { return young_generation_; }

private:
    void read_inner(const Record& record);
    void read_generation(std::string_view text);
    void name_after(const Record& record);
    void add_part(std::string_view name, double seconds);

    Event event_;
    std::vector<Event> parts_;
    std::string_view young_generation_;
};

} // namespace tenure::report
