#pragma once

#include <atomic>

// Accesses that several threads may make at once, but that order nothing. Use them only for a value
// that is a hint or a statistic, or that a pause, a handshake, a lock or a worker pool's start and
// end already order; the declaration of the value says which.

namespace tenure::detail {

template <class T>
T load_relaxed(const T& value) {
    return __atomic_load_n(&value, __ATOMIC_RELAXED);
}

template <class T, class U>
void store_relaxed(T& value, U replacement) {
    __atomic_store_n(&value, static_cast<T>(replacement), __ATOMIC_RELAXED);
}

/// Keeps a maximum. Unlike the two above, it is sequentially consistent.
template <class T>
void raise_to(std::atomic<T>& maximum, T value) {
    for (T seen = maximum; seen < value && !maximum.compare_exchange_weak(seen, value);) {
    }
}

} // namespace tenure::detail
