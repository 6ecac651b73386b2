// The rule that nothing calls malloc or free in a pause or in the stop signal's handler, where a
// stopped thread may hold the allocator's lock. It is checked in builds with TENURE_CHECK_RULES.
#pragma once

#include "os/rules.hpp"

namespace tenure::detail::os {

/// A scope in which the calling thread must not use the allocator. Scopes nest.
class MallocBan {
public:
    explicit MallocBan(bool applies = true) : applies_{applies} { change(applies_ ? 1 : 0); }
    ~MallocBan() { change(applies_ ? -1 : 0); }
    MallocBan(const MallocBan&) = delete;
    MallocBan& operator=(const MallocBan&) = delete;

    static bool is_in_force() { return checks_rules && depth != 0; }

    /// For whatever sees the calls: a sanitizer's hooks, or a test's own malloc.
    static void check() {
        const bool banned = is_in_force();
        if (banned) {
            depth = 0; // a sanitizer allocates as it reports the abort
        }
        TENURE_RULE(!banned,
                    "nothing calls malloc or free in a pause or the stop signal's handler");
    }

private:
    static void change(int step) {
        if constexpr (checks_rules) {
            depth = depth + step;
        }
    }

    /// Volatile, since a compiler assumes that malloc reads none of the program's variables.
    static constinit thread_local volatile int depth __attribute__((tls_model("initial-exec")));

    bool applies_;
};

} // namespace tenure::detail::os
