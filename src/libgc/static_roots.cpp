#include "libgc/static_roots.hpp"

#include "libgc/client.hpp"

#include <link.h>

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
    const auto add_module = [](dl_phdr_info* module, std::size_t /*size*/, void* modules) {
        const std::span segments{module->dlpi_phdr, module->dlpi_phnum};
        const auto extent = [&](const auto& segment) {
            const Address start = module->dlpi_addr + segment.p_vaddr;
            return Span{start, start + segment.p_memsz};
        };
        for (const auto& segment : segments) {
            Span data = extent(segment);
            if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0 ||
                data.contains(address_of(&client)) ||
                (client.has_static_roots != nullptr &&
                 client.has_static_roots(module->dlpi_name, pointer_to(data.start), data.size()) ==
                     0)) {
                continue;
            }
            // What the loader has made read-only holds no pointer to the heap.
            for (const auto& other : segments) {
                if (other.p_type == PT_GNU_RELRO && extent(other).start == data.start) {
                    data.start = std::min(data.end, extent(other).end);
                }
            }
            static_cast<MappedVector<Span>*>(modules)->push_back(data);
        }
        return 0;
    };
    dl_iterate_phdr(add_module, &modules_);
}

void StaticRoots::with_modules(Callback<void()> pause) {
    modules_.clear();
    if (GC_no_dls != 0) {
        pause();
        return;
    }
    Callback<void()> body = [this, &pause] {
        find_modules();
        pause();
    };
    // The loader holds its lock, which nests, during a callback. One call is enough.
    dl_iterate_phdr(
        [](dl_phdr_info* /*module*/, std::size_t /*size*/, void* callback) {
            (*static_cast<Callback<void()>*>(callback))();
            return 1;
        },
        &body);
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
