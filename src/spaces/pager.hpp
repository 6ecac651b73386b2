#pragma once

#include "os/futex.hpp"
#include "spaces/regions.hpp"

#include <thread>

namespace tenure::detail {

/// Faults memory in on a thread of its own, a little ahead of a growing heap. The first touch of a
/// huge page takes the kernel longer than anything else that an allocation waits for.
class Pager {
public:
    /// Throws std::system_error.
    explicit Pager(Regions& regions);
    ~Pager();
    Pager(const Pager&) = delete;
    Pager& operator=(const Pager&) = delete;

private:
    void serve();

    Regions& regions_;
    std::atomic<bool> ending_{false};
    std::jthread thread_;
};

} // namespace tenure::detail
