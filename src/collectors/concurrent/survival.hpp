#pragma once

#include "os/address.hpp"

#include <atomic>

namespace tenure::detail {

/// Predicts whether nearly all of eden will last. A second young marking of it would then be
/// wasted, but promoting what soon dies costs more, so the evidence must be strong.
class SurvivalForecast {
public:
    /// What a marking has found in regions of one kind. Its workers add to it.
    struct Tally {
        std::atomic<std::size_t> used{0};
        std::atomic<std::size_t> live{0};

        void add(std::size_t used_bytes, std::size_t live_bytes) {
            used += used_bytes;
            live += live_bytes;
        }
        [[nodiscard]] bool is_large() const { return used >= least_bytes; }
        [[nodiscard]] bool has_lasted() const { return live >= used / 10 * 9; }
    };

    void after_young(const Tally& eden, const Tally& survivors) {
        has_seen_cycle_ = true;
        eden_lasts_ = eden.is_large() && eden.has_lasted();
        if (!eden_lasts_ || survivors.is_large()) {
            dies_later_ = eden_lasts_ && !survivors.has_lasted();
        }
    }

    /// Early promotion leaves no survivors to judge by, so only an old marking can show it wrong.
    void after_old(const Tally& old) {
        if (eden_lasts_ && old.live < old.used / 4 * 3) {
            dies_later_ = true;
        }
    }

    /// Most programs begin by building something that lasts, so a large first eden is expected to.
    [[nodiscard]] bool expects_eden_to_last(std::size_t taken_bytes) const {
        return has_seen_cycle_ ? eden_lasts_ && !dies_later_ : taken_bytes >= 8 * least_bytes;
    }

private:
    static constexpr std::size_t least_bytes = 8 * mib;

    // The old cycle's thread and the young one's both write them. A lost update only misleads one
    // cycle.
    std::atomic<bool> has_seen_cycle_{false};
    std::atomic<bool> eden_lasts_{false};
    std::atomic<bool> dies_later_{false};
};

} // namespace tenure::detail
