#include "native/native_blocks.hpp"

#include <cstring>
#include <mutex>

// LeakSanitizer would report the malloc memory that only this memory points to.
extern "C" __attribute__((weak)) void __lsan_register_root_region(const void*,
                                                                  std::size_t); // NOLINT

namespace tenure::detail {

NativeBlocks::NativeBlocks(std::size_t reserved_bytes)
    : memory_{reserved_bytes, "scanned native memory", {.alignment = os::huge_page_bytes}},
      tables_{addresses_.block_count() * (sizeof(SpanRecord) + 1), "scanned native memory"} {
    // The zone asks for both as it grows.
    os::include_in_core(memory_.span(), false);
    os::use_huge_pages(memory_.span(), false);
    os::wipe_on_fork(lock_memory_.span());
}

/// Holds a size class's lock.
class NativeBlocks::Change {
public:
    Change(ShortLock& lock, SizeClassSpans& spans) : lock_{lock}, spans_{spans} {
        if (spans.is_changing.exchange(true)) [[unlikely]] {
            spans.with_room = nullptr;
            ++spans.generation;
        }
    }
    // Release pairs with the exchange above, in a forked child.
    ~Change() { spans_.is_changing.store(false, std::memory_order_release); }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;

private:
    const std::lock_guard<ShortLock> lock_;
    SizeClassSpans& spans_;
};

void NativeBlocks::SizeClassSpans::add(SpanRecord& span) {
    span.previous = nullptr;
    span.next = std::exchange(with_room, &span);
    if (span.next != nullptr) {
        span.next->previous = &span;
    }
}

void NativeBlocks::SizeClassSpans::remove(SpanRecord& span) {
    (span.previous != nullptr ? span.previous->next : with_room) = span.next;
    if (span.next != nullptr) {
        span.next->previous = span.previous;
    }
}

NativeBlocks::SpanRecord& NativeBlocks::span_at(Address address) const {
    const blocks::BlockIndex block = addresses_.block_of(address);
    return records_[block - records_[block].blocks_before];
}

NativeBlocks::SpanRecord* NativeBlocks::create(unsigned size_class, std::size_t count) {
    const std::lock_guard lock{locks_.of_zone};
    const std::optional<blocks::Zone::Run> run = zone_.find(count);
    if (!run) {
        return nullptr;
    }
    zone_.take(*run);
    for (std::size_t index = 0; index < count; ++index) {
        records_[run->first + index] = {index, count, nullptr, 0, 0, 0, nullptr, nullptr};
        store_relaxed(classes_[run->first + index], size_class + 1);
    }
    if (&__lsan_register_root_region != nullptr && touched().end > shown_to_sanitizer_) {
        const Address end = align_up(touched().end, os::huge_page_bytes);
        __lsan_register_root_region(pointer_to(shown_to_sanitizer_), end - shown_to_sanitizer_);
        shown_to_sanitizer_ = end;
    }
    return &records_[run->first];
}

void NativeBlocks::destroy(SpanRecord& span) {
    const std::lock_guard lock{locks_.of_zone};
    const auto first = static_cast<std::size_t>(&span - records_);
    for (std::size_t index = 0; index < span.blocks; ++index) {
        store_relaxed(classes_[first + index], no_class);
    }
    zone_.put_back(first, span.blocks);
    // A program that frees much often allocates as much again soon.
    constexpr std::size_t always_kept = 64 * mib;
    const std::size_t spare = zone_.spare_bytes();
    const std::size_t kept = std::max(always_kept, (zone_.committed_bytes() - spare) / 2);
    if (spare > kept) {
        zone_.release(spare - kept / 2);
    }
}

NativeBlocks::Chain NativeBlocks::take(unsigned size_class, std::size_t most) {
    const blocks::SizeClass shape = blocks::size_classes[size_class];
    SizeClassSpans& spans = by_class_[size_class];
    const Change change{locks_.of_classes[size_class], spans};
    Chain chain;
    void** end = &chain.first;
    while (chain.count < most) {
        if (spans.with_room == nullptr) {
            SpanRecord* const fresh = chain.count == 0 ? create(size_class, shape.blocks) : nullptr;
            if (fresh == nullptr) {
                break;
            }
            fresh->generation = spans.generation;
            spans.add(*fresh);
        }
        SpanRecord& span = *spans.with_room;
        const Address start = extent_of(span).start;
        for (; chain.count < most && span.used < shape.slots; ++chain.count, ++span.used) {
            *end = span.free != nullptr
                       ? std::exchange(span.free, link(span.free))
                       : pointer_to(start + std::size_t{span.carved++} * shape.bytes);
            end = &link(*end);
        }
        if (span.used == shape.slots) {
            spans.remove(span);
        }
    }
    *end = nullptr;
    return chain;
}

void NativeBlocks::give_back(unsigned size_class, void* chain) {
    SizeClassSpans& spans = by_class_[size_class];
    const Change change{locks_.of_classes[size_class], spans};
    while (chain != nullptr) {
        void* const slot = std::exchange(chain, link(chain));
        SpanRecord& span = span_at(address_of(slot));
        if (span.generation != spans.generation) {
            continue;
        }
        link(slot) = std::exchange(span.free, slot);
        if (span.used-- == blocks::size_classes[size_class].slots) {
            spans.add(span);
        }
        if (span.used == 0) {
            spans.remove(span);
            destroy(span);
        }
    }
}

void* NativeBlocks::allocate_large(std::size_t bytes, std::size_t alignment) {
    const std::size_t slack = minus_or_zero(alignment, blocks::block_bytes);
    if (bytes > memory_.span().size() || slack > memory_.span().size()) {
        return nullptr;
    }
    const std::size_t total =
        align_up(std::max<std::size_t>(bytes, 1) + slack, blocks::block_bytes);
    const SpanRecord* const span = create(blocks::large_class, total / blocks::block_bytes);
    return span == nullptr ? nullptr : pointer_to(align_up(extent_of(*span).start, alignment));
}

void NativeBlocks::free_large(void* memory, std::size_t bytes) {
    SpanRecord& span = span_at(address_of(memory));
    const Address start = address_of(memory);
    const Span written{start, start + std::min(bytes, extent_of(span).end - start)};
    // Much of a very large one may never have been touched.
    constexpr std::size_t most_cleared = 8 * mib;
    if (const Span pages = os::pages_inside(written);
        written.size() > most_cleared && os::release_pages(pages)) {
        std::memset(memory, 0, pages.start - start);
        std::memset(pointer_to(pages.end), 0, written.end - pages.end);
    } else {
        std::memset(memory, 0, written.size());
    }
    destroy(span);
}

void NativeBlocks::find_stretches_in_use(MappedVector<Span>& stretches) const {
    stretches.clear();
    // Eight blocks at a time. Relaxed: see classes().
    const auto* const groups = reinterpret_cast<const std::uint64_t*>(classes_);
    for (std::size_t group = 0, end = zone_.end(); 8 * group < end; ++group) {
        if (load_relaxed(groups[group]) == 0) {
            continue;
        }
        constexpr std::size_t long_gap = 2 * mib;
        const Span used = addresses_.extent_of(8 * group, 8);
        const bool joins = !stretches.empty() && used.start - stretches.end()[-1].end < long_gap;
        stretches.push_back({joins ? stretches.pop_back().start : used.start, used.end});
    }
}

Span NativeBlocks::allocation_at(Address address) const {
    const Span span = extent_of(span_at(address));
    const unsigned size_class = load_relaxed(classes_[addresses_.block_of(address)]) - 1U;
    if (size_class >= blocks::size_class_count) {
        return span;
    }
    const std::size_t bytes = blocks::size_classes[size_class].bytes;
    const Address start = address - (address - span.start) % bytes;
    return {start, start + bytes};
}

} // namespace tenure::detail
