#pragma once

#include "os/address.hpp"
#include "os/clock.hpp"

#include <algorithm>

namespace tenure::detail {

/// How many objects with destructors one thread may make before it looks again at the finalizers'
/// queue and at memory outside the heap.
///
/// Looking costs as much as making several objects. But any one of them may own much memory, and
/// filling that takes time. So a thread is admitted more at once only while it makes them quickly.
class Admission {
public:
    /// Uses up one admission, if there is one.
    bool try_take_one() { return left_ != 0 && (--left_, true); }
    std::uint32_t take_all() { return std::exchange(left_, 0); }

    /// Admits at most `most` objects of `bytes`, takes one of them, and returns their number.
    std::uint32_t renew(std::size_t bytes, std::uint32_t most) {
        constexpr std::size_t most_bytes = 4 * kib;
        constexpr Duration quick_object = std::chrono::microseconds{2};
        const Instant now = Clock::now();
        const bool quick = now - std::exchange(renewed_at_, now) < granted_ * quick_object;
        const auto fitting = static_cast<std::uint32_t>(most_bytes / bytes);
        granted_ = std::max(1U, std::min({quick ? 2 * granted_ : 1, fitting, most}));
        left_ = granted_ - 1;
        return granted_;
    }

private:
    std::uint32_t left_ = 0;
    std::uint32_t granted_ = 0;
    Instant renewed_at_{};
};

} // namespace tenure::detail
