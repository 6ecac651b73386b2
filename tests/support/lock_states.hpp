#pragma once

#include "support/objects.hpp"

// What an object's header says of its monitor, and a thread that competes for one.

namespace tenure::test {

inline std::uint64_t header_of(const void* object) {
    return __atomic_load_n(static_cast<const std::uint64_t*>(opaque(object)) - 1, __ATOMIC_SEQ_CST);
}

enum class LockState : std::uint64_t { idle = 0, thin = 2, inflated = 3 };

/// Bits 6 and 7 of the header.
inline LockState lock_state(const void* object) { return LockState{header_of(object) >> 6 & 3}; }

/// The key of the thread that the monitor is biased to, or 0.
inline std::uint64_t bias_of(const void* object) {
    const std::uint64_t hash = header_of(object) >> 32;
    return hash >= detail::first_bias_key ? hash : 0;
}

template <class T>
T* locked_once(T* object) {
    const Synchronized lock{object};
    return object;
}

/// A thread that locks an object once. The constructor returns when it has, or has parked.
class Rival {
public:
    Rival(Heap& heap, const void* object)
        : thread_{attached_thread(heap, [this, target = Root<const void>{object}] {
              const Synchronized lock{target};
              has_entered_ = true;
          })} {
        while (!has_entered_ && lock_state(object) != LockState::inflated) {
            std::this_thread::yield();
        }
    }

    [[nodiscard]] bool has_entered() const { return has_entered_; }

private:
    std::atomic<bool> has_entered_{false};
    std::jthread thread_;
};

} // namespace tenure::test
