#pragma once

#include "config/config.hpp"
#include "object/header.hpp"
#include "os/clock.hpp"

#include <array>
#include <atomic>
#include <memory>

namespace tenure::detail {

/// The types whose objects a heap still biases. A revocation costs as much as hundreds of locks
/// save, so a type that has had too many in a short time is given up for good.
class BiasedTypes {
public:
    /// Null if the heap does not bias monitors.
    static std::unique_ptr<BiasedTypes> make(const Config& config);

    explicit BiasedTypes(const Config& config);

    /// Indexed by bias_group_of().
    [[nodiscard]] const std::atomic<bool>* flags() const { return is_biased_.data(); }

    /// Counts a revocation on an object with this header. Says whether its type is still biased.
    [[nodiscard]] bool survives_revocation(Header header);

private:
    /// Threads that race may lose a count, which only delays the decision.
    struct Revocations {
        std::atomic<unsigned> count{0};
        std::atomic<Instant> since{};
    };

    const unsigned threshold_;
    const Duration decay_time_;
    std::array<std::atomic<bool>, bias_groups> is_biased_;
    std::array<Revocations, bias_groups> revocations_;
};

} // namespace tenure::detail
