#pragma once

#include <atomic>
#include <cstdint>

namespace tenure::detail {

/// What one thread's scopes have done. Any thread may read it.
struct ScopeTally {
    /// Relaxed pairs with nothing: a count publishes no other data.
    class Count {
    public:
        [[nodiscard]] std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

        /// For the only writer.
        void add(std::uint64_t more) { value_.store(get() + more, std::memory_order_relaxed); }

        /// Raises the count to `total`, and returns by how much. Any thread may call it.
        std::uint64_t catch_up(std::uint64_t total) {
            std::uint64_t before = get();
            while (before < total && !value_.compare_exchange_weak(before, total)) {
            }
            return before < total ? total - before : 0;
        }

    private:
        std::atomic<std::uint64_t> value_{0};
    };

    Count count;
    Count freed_bytes;
    Count escaped_bytes;
};

} // namespace tenure::detail
