#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace scaling {

/// Return addresses, innermost first. The first may be in a lock's own class.
using CallSite = std::array<const void*, 3>;

/// Where the function that this is inlined in was called from. It follows frame pointers, which a
/// build with TENURE_PROBE_WORK keeps.
__attribute__((always_inline)) inline CallSite call_site() {
    constexpr std::uintptr_t largest_frame = 16 << 10;
    CallSite site{};
    const auto* frame = static_cast<const void* const*>(__builtin_frame_address(0));
    for (const void*& return_address : site) {
        return_address = frame[1];
        const auto outer = reinterpret_cast<std::uintptr_t>(frame[0]);
        // Code from another build has anything in that register.
        if (outer % 16 != 0 || outer - reinterpret_cast<std::uintptr_t>(frame) > largest_frame) {
            break;
        }
        frame = static_cast<const void* const*>(frame[0]);
    }
    return site;
}

/// The locks that have one name and that more than one thread has taken.
struct SharedLock {
    std::string name; ///< the function that took them most often
    std::size_t instances = 0;
    std::uint64_t by_program = 0;
    std::uint64_t by_collector = 0;
};

/// Counts how often each lock is taken, and where.
class LockCensus {
public:
    /// Takes no lock and calls no malloc.
    void count(const void* lock, const CallSite& site, int thread, bool by_collector);

    /// Only what happens between these counts.
    void start() { counting_ = true; }
    void stop() { counting_ = false; }

    /// The most taken comes first. It runs addr2line for the names, and throws if that fails.
    [[nodiscard]] std::vector<SharedLock> shared_locks() const;

private:
    /// One lock, as one thread takes it from one place.
    struct Entry {
        std::atomic<std::uint64_t> key{0};
        const void* lock = nullptr;
        CallSite site{};
        int thread = 0;
        std::uint64_t by_program = 0;
        std::uint64_t by_collector = 0;
    };

    std::vector<Entry> entries_ = std::vector<Entry>(std::size_t{1} << 20);
    std::atomic<bool> counting_{false};
    std::atomic<std::size_t> used_{0};
};

} // namespace scaling
