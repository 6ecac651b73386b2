#pragma once

#include "os/address.hpp"

#include <atomic>

// What AddressSanitizer is told of the heap. It works when only the program was built with the
// sanitizer, and does nothing in a program without it.
//
// Free regions are forbidden whole, and fillers but for their header.

namespace tenure::detail::sanitizer {

/// Poison and unpoison `span` for AddressSanitizer. Neither takes a lock, so a pause may call them.
void forbid(Span span);
void allow(Span span);

/// For malloc memory that only a mapped table points to. The caller is stoppable, as for cover().
void expect_unreachable(const void* block);

/// Has the leak checker search the heap for pointers to malloc memory. It reads every word that it
/// is given, so it is given the reservation in steps, each as large as all before it.
class LeakRoots {
public:
    explicit LeakRoots(Span heap);
    ~LeakRoots();
    LeakRoots(const LeakRoots&) = delete;
    LeakRoots& operator=(const LeakRoots&) = delete;

    /// Covers the heap's first `used_bytes`, and the room that collections may copy them to. It may
    /// wait for a lock that a stopped thread holds, so the caller must be stoppable itself.
    void cover(std::size_t used_bytes);

private:
    [[nodiscard]] Span step_from(std::size_t offset) const;

    const Span heap_;
    std::atomic<std::size_t> covered_bytes_{0};
};

} // namespace tenure::detail::sanitizer
