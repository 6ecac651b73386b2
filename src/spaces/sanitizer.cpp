#include "spaces/sanitizer.hpp"

#include <algorithm>

// NOLINTBEGIN: the sanitizer's names
extern "C" {
__attribute__((weak)) void __asan_poison_memory_region(const volatile void*, std::size_t);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void*, std::size_t);
__attribute__((weak)) void __lsan_ignore_object(const void*);
__attribute__((weak)) void __lsan_register_root_region(const void*, std::size_t);
__attribute__((weak)) void __lsan_unregister_root_region(const void*, std::size_t);
}
// NOLINTEND

namespace tenure::detail::sanitizer {
namespace {

constexpr std::size_t first_step_bytes = 64 * mib;

template <class Function>
void tell(Function* function, Span span) {
    if (function != nullptr) {
        function(pointer_to(span.start), span.size());
    }
}

} // namespace

void forbid(Span span) { tell(&__asan_poison_memory_region, span); }
void allow(Span span) { tell(&__asan_unpoison_memory_region, span); }

void expect_unreachable(const void* block) {
    if (&__lsan_ignore_object != nullptr) {
        __lsan_ignore_object(block);
    }
}

LeakRoots::LeakRoots(Span heap) : heap_{heap} { cover(0); }

LeakRoots::~LeakRoots() {
    for (std::size_t offset = 0; offset < covered_bytes_; offset += step_from(offset).size()) {
        tell(&__lsan_unregister_root_region, step_from(offset));
    }
}

Span LeakRoots::step_from(std::size_t offset) const {
    const Address start = heap_.start + offset;
    return {start, std::min(heap_.end, start + std::max(offset, first_step_bytes))};
}

// Regions are taken lowest first, so copies of all that is in use end below twice its extent. Three
// times leaves a margin.
void LeakRoots::cover(std::size_t used_bytes) {
    const std::size_t wanted = std::min(heap_.size(), 3 * used_bytes + first_step_bytes / 2);
    for (std::size_t covered = covered_bytes_; covered < wanted; covered = covered_bytes_) {
        const Span step = step_from(covered);
        if (covered_bytes_.compare_exchange_strong(covered, covered + step.size())) {
            tell(&__lsan_register_root_region, step);
        }
    }
}

} // namespace tenure::detail::sanitizer
