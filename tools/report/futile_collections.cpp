#include "report/futile_collections.hpp"

#include "report/fields.hpp"

#include <algorithm>
#include <array>

namespace tenure::report {
namespace {

/// These come however much room there is, so what they free says nothing about it.
bool is_requested(std::string_view cause) {
    constexpr std::array causes{"(System",      "(Diagnostic Command", "(Heap Dump",
                                "(Heap Inspec", "(JvmtiEnv",           "(Metadata GC Threshold",
                                "(Idle",        "(GC Stress",          "(Remote References"};
    return std::ranges::any_of(causes, [&](const char* each) { return contains(cause, each); });
}

} // namespace

void FutileCollections::add(const Event& pause, double time) {
    if (pause.scope != Event::Scope::whole_heap || !pause.heap || is_requested(pause.cause)) {
        return;
    }
    const Change& heap = *pause.heap;
    const double capacity = heap.capacity.value_or(heap.before);
    const double freed = std::max(heap.before - heap.after, 0.0);
    const bool heap_full = heap.after >= capacity * 2 / 3;
    // Old logs give no cause. Requested pauses are far apart, and leave the heap with room.
    const bool soon_after = time - last_end_ <= 10 * pause.seconds;
    const bool heap_grew = capacity > last_capacity_ * 1.05;
    const bool futile = freed < heap.before / 10;
    if (!futile || heap_grew || !(heap_full || soon_after)) {
        current_ = {};
    }
    if (futile) {
        current_ = {current_.count + 1, current_.seconds + pause.seconds,
                    current_.freed_bytes + freed, heap.after, heap_full};
        longest_ = current_.count > longest_.count ? current_ : longest_;
    }
    last_end_ = time;
    last_capacity_ = capacity;
}

} // namespace tenure::report
