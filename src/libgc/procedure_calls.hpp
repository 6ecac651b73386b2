#pragma once

#include "libgc/arena.hpp"
#include "libgc/kinds.hpp"
#include "os/mapped_vector.hpp"

#include <mutex>
#include <optional>

namespace tenure::detail::libgc {

/// The marked objects that have a mark procedure.
///
/// Such a procedure may read memory whose writes are not tracked, and may change what a running
/// thread uses. So markers only list the object here. The thread that leads a pause calls it, and
/// does so again in every later pause until the marks are next cleared.
class ProcedureCalls {
public:
    struct Call {
        auto operator<=>(const Call&) const = default;
        Address object;
        Descriptor descriptor;
    };

    /// For any marker.
    void add(Call call) {
        const std::lock_guard lock{lock_};
        calls_.push_back(call);
    }

    // The rest is for when no other marker runs.

    [[nodiscard]] std::size_t size() const { return calls_.size(); }

    void clear() {
        calls_.reset();
        next_ = 0;
    }

    /// Makes each marked object due, once. `still_applies(call)` is false if it has been freed.
    template <class Test>
    void renew(Test still_applies) {
        calls_.erase_if([&](const Call& call) { return !still_applies(call); });
        std::sort(calls_.begin(), calls_.end());
        calls_.truncate(
            static_cast<std::size_t>(std::unique(calls_.begin(), calls_.end()) - calls_.begin()));
        next_ = 0;
    }

    [[nodiscard]] std::optional<Call> take_due() {
        return next_ == calls_.size() ? std::nullopt : std::optional{calls_[next_++]};
    }

private:
    std::mutex lock_;
    MappedVector<Call> calls_;
    std::size_t next_ = 0;
};

} // namespace tenure::detail::libgc
