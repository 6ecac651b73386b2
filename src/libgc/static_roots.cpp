#include "libgc/static_roots.hpp"

#include "libgc/client.hpp"
#include "os/modules.hpp"

namespace tenure::detail::libgc {

void StaticRoots::add(Span range) {
    if (range.start >= range.end) {
        return;
    }
    const auto same = std::ranges::find(added_, range.start, &Span::start);
    if (same == added_.end()) {
        added_.push_back(range);
    } else {
        same->end = std::max(same->end, range.end);
    }
}

void StaticRoots::remove(Span range) {
    added_.erase_if([&](Span root) { return root.start >= range.start && root.end <= range.end; });
}

void StaticRoots::exclude(Span range) {
    excluded_.push_back({align_down(range.start, word_bytes), align_up(range.end, word_bytes)});
    std::ranges::sort(excluded_, {}, &Span::start);
}

Span StaticRoots::added_around(Address address) const {
    const auto found =
        std::ranges::find_if(added_, [&](Span root) { return root.contains(address); });
    return found == added_.end() ? Span{} : *found;
}

bool StaticRoots::is_in_module(Address address) const {
    return std::ranges::any_of(modules_, [&](Span data) { return data.contains(address); });
}

void StaticRoots::find_modules() {
    os::for_each_writable_segment([this](os::Segment segment) {
        const Span data = segment.memory;
        if (!data.contains(address_of(&client)) &&
            (client.has_static_roots == nullptr ||
             client.has_static_roots(segment.file, pointer_to(data.start), data.size()) != 0)) {
            modules_.push_back(data);
        }
    });
}

void StaticRoots::with_modules(Callback<void()> pause) {
    modules_.clear();
    if (GC_no_dls != 0) {
        pause();
        return;
    }
    os::with_loader_lock([this, &pause] {
        find_modules();
        pause();
    });
}

std::size_t StaticRoots::shade_unless_excluded(Span range, Marker& marker) const {
    std::size_t bytes = 0;
    const auto shade_up_to = [&](Address end) {
        if (range.start < end) {
            marker.shade_words({range.start, end}, Reach::as_heap_word);
            bytes += end - range.start;
        }
    };
    for (const Span gap : excluded_) {
        if (gap.start < range.end && gap.end > range.start) {
            shade_up_to(gap.start);
            range.start = gap.end;
        }
    }
    shade_up_to(range.end);
    return bytes;
}

std::size_t StaticRoots::shade(Marker& marker) const {
    std::size_t bytes = 0;
    for (const auto* const ranges : {&added_, &modules_}) {
        for (const Span range : *ranges) {
            bytes += shade_unless_excluded(range, marker);
        }
    }
    return bytes;
}

} // namespace tenure::detail::libgc
