#pragma once

#include "support/objects.hpp"
#include "support/run_length.hpp"

namespace tenure::test {

/// Calls `work` again and again, while another thread collects `collections` times (scaled) and
/// overwrites what each one frees. Work that meets no barrier can only be stopped by a signal.
/// Returns how many calls answered false.
template <class Work>
std::size_t failures_during_collections(Heap& heap, std::size_t collections, Work work) {
    std::atomic<bool> done{false};
    const std::jthread collector = attached_thread(heap, [&] {
        for (std::size_t left = scaled(collections); left > 0; --left) {
            if (left % 8 == 0) {
                heap.collect();
            } else {
                heap.collect_young();
            }
            make_garbage(128 * kb);
            // Lets the other thread get back to its work, if both share a processor.
            std::this_thread::sleep_for(std::chrono::microseconds{50});
        }
        done = true;
    });
    std::size_t failures = 0;
    do {
        failures += work() ? 0 : 1;
    } while (!done);
    return failures;
}

} // namespace tenure::test
