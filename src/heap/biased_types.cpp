#include "heap/biased_types.hpp"

#include "os/fatal.hpp"
#include "os/process_barrier.hpp"

#include <algorithm>

namespace tenure::detail {

std::unique_ptr<BiasedTypes> BiasedTypes::make(const Config& config) {
    if (!config.use_biased_locking) {
        return nullptr;
    }
    if (!os::enable_process_barrier()) {
        warn_briefly("-XX:+UseBiasedLocking is ignored, because the system refuses membarrier()");
        return nullptr;
    }
    return std::make_unique<BiasedTypes>(config);
}

BiasedTypes::BiasedTypes(const Config& config)
    : threshold_{config.bias_revoke_threshold}, decay_time_{std::chrono::milliseconds{
                                                    config.bias_decay_millis}} {
    std::ranges::fill(is_biased_, true);
}

bool BiasedTypes::survives_revocation(Header header) {
    const std::size_t group = bias_group_of(header.bits);
    Revocations& recent = revocations_[group];
    const Instant now = Clock::now();
    if (recent.count == 0 || now - recent.since.load() >= decay_time_) {
        recent.since = now;
        recent.count = 0;
    }
    if (++recent.count >= threshold_) {
        is_biased_[group] = false;
    }
    return is_biased_[group];
}

} // namespace tenure::detail
