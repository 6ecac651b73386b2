#pragma once

#include "support/objects.hpp"
#include "support/run_length.hpp"

namespace tenure::test {

/// The stress flag poisons what a collection frees. The heap is large so that arrays which move can
/// be long: one call must outlast the time that a collector waits for a barrier before it signals.
inline constexpr const char* large_poisoning_heap =
    detail::compressed_refs ? " -Xms32m -Xmx16g -Xmn16m -XX:GCStressInterval=1000000"
                            : " -Xms32m -Xmx64g -Xmn16m -XX:GCStressInterval=1000000";
inline constexpr std::size_t longest_moving_bytes = (detail::compressed_refs ? 240 : 960) * kb;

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
