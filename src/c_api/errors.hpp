#pragma once

#include <tenure/c/base.h>

#include <type_traits>

namespace tenure::detail {

/// For a catch block: makes the exception this thread's latest failure.
tenure_status note_failure() noexcept;

/// Calls `action`. If it throws, returns null, or the status if it has no result of its own.
template <class Action>
auto guarded(Action&& action) noexcept {
    if constexpr (std::is_void_v<decltype(action())>) {
        try {
            action();
            return TENURE_OK;
        } catch (...) {
            return note_failure();
        }
    } else {
        try {
            return action();
        } catch (...) {
            note_failure();
            return decltype(action()){};
        }
    }
}

/// Throws std::invalid_argument if `pointer` is null.
void require_given(const void* pointer, const char* role);

} // namespace tenure::detail
