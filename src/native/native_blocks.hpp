#pragma once

#include "blocks/zone.hpp"
#include "native/short_lock.hpp"

#include <memory>

namespace tenure::detail {

/// The memory behind scanned_allocator, and behind operator new with tenure::scan_native.
///
/// Whatever is free holds only zeros and the links of free lists, so a collector can read the
/// blocks in use without knowing which slots are. It does so with no lock, since a stopped thread
/// may hold any of these.
///
/// A fork takes none of them either: another library's handler may be waiting for a thread that is
/// in operator new. The kernel frees the locks in the child, which then abandons any spans that a
/// thread was in the middle of changing.
class NativeBlocks {
public:
    /// Free slots of one size, linked through their first words.
    struct Chain {
        void* first = nullptr;
        std::size_t count = 0;
    };
    static void*& link(void* slot) { return *static_cast<void**>(slot); }

    /// Throws std::system_error.
    explicit NativeBlocks(std::size_t reserved_bytes);

    /// Empty if there is no memory.
    Chain take(unsigned size_class, std::size_t most);
    void give_back(unsigned size_class, void* chain);

    void* allocate_large(std::size_t bytes, std::size_t alignment);
    /// Only `bytes` from `memory` on need clearing.
    void free_large(void* memory, std::size_t bytes);

    static constexpr std::uint8_t no_class = 0;
    /// The size class of each block plus one, or no_class for a free one. A collector reads it
    /// relaxed: a block's entry is set before the program has it.
    [[nodiscard]] const std::uint8_t* classes() const { return classes_; }
    [[nodiscard]] const blocks::BlockAddresses& addresses() const { return addresses_; }
    /// All that has ever been used.
    [[nodiscard]] Span touched() const { return addresses_.extent_of(0, zone_.end()); }
    /// They cover every block that is not free, and leave out the long gaps.
    void find_stretches_in_use(MappedVector<Span>& stretches) const;
    /// The slot or large allocation that `address` is in.
    [[nodiscard]] Span allocation_at(Address address) const;

    [[nodiscard]] bool is_in_use(Address address) const {
        return addresses_.contains(address) &&
               load_relaxed(classes_[addresses_.block_of(address)]) != no_class;
    }

    /// Frees the locks, where the kernel is too old to have done that.
    void note_fork() { std::construct_at(&locks_); }

private:
    /// For each block. All but `blocks_before` counts only at the first of a span.
    struct SpanRecord {
        std::size_t blocks_before;
        std::size_t blocks;
        void* free;
        std::uint32_t used;
        std::uint32_t carved; ///< the slots from here on have never been handed out
        std::size_t generation;
        SpanRecord* previous; ///< among the spans that have room
        SpanRecord* next;
    };

    struct alignas(cache_line_bytes) SizeClassSpans {
        void add(SpanRecord& span);
        void remove(SpanRecord& span);

        SpanRecord* with_room = nullptr;
        std::size_t generation = 0; ///< spans of an earlier one have been abandoned
        std::atomic<bool> is_changing{false};
    };

    struct Locks {
        std::array<ShortLock, blocks::size_class_count> of_classes;
        ShortLock of_zone; ///< taken after a size class's
    };

    class Change;

    SpanRecord* create(unsigned size_class, std::size_t count);
    void destroy(SpanRecord& span);
    [[nodiscard]] SpanRecord& span_at(Address address) const;
    [[nodiscard]] Span extent_of(const SpanRecord& span) const {
        return addresses_.extent_of(static_cast<std::size_t>(&span - records_), span.blocks);
    }

    const os::Mapping memory_;
    const blocks::BlockAddresses addresses_{memory_.span()};
    const os::Mapping tables_;
    SpanRecord* const records_ = pointer_to<SpanRecord>(tables_.span().start);
    std::uint8_t* const classes_ =
        reinterpret_cast<std::uint8_t*>(records_ + addresses_.block_count());
    const os::Mapping lock_memory_{align_up(sizeof(Locks), os::page_bytes()),
                                   "scanned native memory"};
    Locks& locks_ = *new (pointer_to(lock_memory_.span().start)) Locks;
    blocks::Zone zone_{addresses_, 0, addresses_.block_count(), true};
    Address shown_to_sanitizer_ = memory_.span().start;
    std::array<SizeClassSpans, blocks::size_class_count> by_class_;
};

} // namespace tenure::detail
