#pragma once

#include "os/address.hpp"

namespace tenure::detail {

/// The extent of the last object that a thread had to search for. Its next search is often for the
/// same object, or for one just after it.
///
/// The thread held a pointer to the object, so no collector moves or frees that before it has asked
/// the thread for its stack again. `epoch` counts the requests that the thread has answered.
class LatestFound {
public:
    /// Empty if it may be out of date.
    [[nodiscard]] Span get(std::uint32_t epoch) const { return epoch == epoch_ ? extent_ : Span{}; }

    void set(Span extent, std::uint32_t epoch) {
        extent_ = extent;
        epoch_ = epoch;
    }

private:
    Span extent_;
    std::uint32_t epoch_ = 0;
};

} // namespace tenure::detail
