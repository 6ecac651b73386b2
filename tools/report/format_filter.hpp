#pragma once

#include "report/event.hpp"

#include <optional>

namespace tenure::report {

enum class Format { unified, jdk8 };

/// Lets one format through where a run wrote each pause in both. Runs that merely follow each
/// other in different formats all get through.
class FormatFilter {
public:
    bool admits(const Event& event, Format format);

    bool found_repeats() const { return found_repeats_; }

private:
    struct Pause {
        Format format = Format::unified;
        double seconds = 0;
    };

    std::optional<Pause> last_pause_;
    std::optional<Format> repeating_; ///< the format that says again what the other has said
    bool found_repeats_ = false;
};

} // namespace tenure::report
