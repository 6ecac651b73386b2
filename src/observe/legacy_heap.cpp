#include "observe/legacy_heap.hpp"

#include "observe/generation_names.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

std::string generation_row(const char* name, HeapUse::Space space) {
    return os::text(" %-20s total %zuK, used %zuK\n", name, space.capacity / kib, space.used / kib);
}

std::string space_row(const char* name, HeapUse::Space space) {
    return os::text("  %s space %zuK, %3zu%% used\n", name, space.capacity / kib,
                    100 * space.used / std::max<std::size_t>(space.capacity, 1));
}

std::string generation_rows(const char* young, const char* old, const HeapUse& use) {
    return generation_row(young, young_of(use)) + space_row("eden", use.eden) +
           space_row("from", use.survivor) + generation_row(old, use.old);
}

std::string rows_in(LogDialect dialect, const HeapUse& use) {
    switch (dialect) {
    case LogDialect::regions:
        return generation_row("garbage-first heap", {young_of(use).used + use.old.used,
                                                     young_of(use).capacity + use.old.capacity});
    case LogDialect::adaptive_generations:
        return generation_rows("PSYoungGen", "ParOldGen", use);
    case LogDialect::swept_generations:
        return generation_rows("par new generation", "concurrent mark-sweep generation", use);
    default:
        return generation_rows("def new generation", "tenured generation", use);
    }
}

} // namespace

std::string LegacyHeap::summary(const char* when, const HeapUse& use) const {
    return os::text("Heap %s GC invocations=%lu (full %lu):\n", when, pauses_, full_pauses_) +
           rows_in(config_.descriptor().dialect, use) +
           os::text(" Metaspace       used %zuK\n", use.metaspace_bytes / kib);
}

std::string LegacyHeap::around(const Event& event, const std::string& pause_text) {
    const std::string before = summary("before", event.before);
    ++pauses_;
    full_pauses_ += event.generation == Event::Generation::whole ? 1 : 0;
    return '{' + before + pause_text + summary("after", event.after) + "}\n";
}

} // namespace tenure::detail
