#pragma once

#include "object/object.hpp"

#include <array>
#include <atomic>
#include <utility>

namespace tenure::detail {

struct RootSlot;

/// What other threads know of a thread that locks monitors: its key, and how to have a handshake
/// with it alone. The record is never freed. When its thread ends, another may claim it, and so
/// inherit the biases.
///
/// The thread's inline path is *open* from open() to the next handshake(). Only then can it take a
/// lock that the header does not show.
class alignas(cache_line_bytes) LockOwner {
public:
    /// Keeps the thread from opening its inline path, and others from a handshake with it. The
    /// holder is Uninterrupted and waits for no thread, so a signal handler may wait for it.
    class Guard {
    public:
        explicit Guard(LockOwner& owner);
        ~Guard() { owner_.is_guarded_ = false; }
        Guard(const Guard&) = delete;
        Guard& operator=(const Guard&) = delete;

    private:
        LockOwner& owner_;
    };

    /// The calling thread's, or null.
    static LockOwner* own() { return claimed; }
    /// Throws std::bad_alloc.
    static void claim();
    /// The thread holds no monitor, and its inline path is closed.
    static void give_back();

    /// Null if the key has been retired.
    static LockOwner* with_key(std::uint32_t key);

    /// In a forked child, which lacks the threads that may have held a Guard.
    static void forget_guards();

    [[nodiscard]] std::uint32_t key() const { return key_; }

    // The caller of the following holds a Guard.

    /// For the thread itself, which must call handshake() before it next stops running.
    void open(InlineLocks& locks);

    /// Closes the inline path, and sets `locked_bit` in each object that the thread holds by bias.
    void handshake();

    /// For the thread itself: the object, or 0, that a handshake locked for the entry at `index`.
    Address take_recorded(std::size_t index) { return std::exchange(recorded_[index], 0); }

    /// After a handshake: takes a new key, which ends all of the thread's biases at once.
    void retire_key();

    /// For the thread alone: a Root slot for each entry, which points to null unless the entry is
    /// settled. They are got before the path opens, since a signal handler could not get one.
    std::array<RootSlot*, InlineLocks::capacity> slots{};

private:
    static LockOwner& make();

    void await_fence() const;
    void record_biased_locks();

    static constinit inline thread_local LockOwner* claimed
        __attribute__((tls_model("initial-exec"))) = nullptr;

    std::atomic<std::uint32_t> key_{0};
    std::atomic<bool> is_guarded_{false};
    std::atomic<bool> awaits_guard_{false}; ///< the thread itself does, which answers a handshake
    std::atomic<bool> is_claimed_{false};
    LockOwner* next_ = nullptr; ///< constant once the record is listed

    InlineLocks* open_locks_ = nullptr; ///< in the thread's block; null while the path is closed
    std::array<Address, InlineLocks::capacity> recorded_{};
};

} // namespace tenure::detail
