#pragma once

#include "collectors/background/old_forecast.hpp"
#include "config/config.hpp"

// When a CMS cycle starts, and when it goes on to its remark pause. Nothing here reads a clock.

namespace tenure::detail {

/// The old generation's occupancy at which a cycle starts.
std::size_t cms_threshold(const Config& config, const OldForecast& forecast, const OldRoom& room);

/// What abortable preclean knows at the end of a round.
struct PrecleanReading {
    Duration elapsed{};
    Duration since_allocation{};
    std::uint64_t young_pauses = 0; ///< since it began
    double eden_share = 0;          ///< how full eden is
    bool old_is_nearly_full = false;
    bool is_urgent = false; ///< dead objects may be holding memory outside the heap
};

/// Remark is due about midway between two young pauses, so that it does not add to either.
bool is_remark_due(const Config& config, const PrecleanReading& reading);

} // namespace tenure::detail
