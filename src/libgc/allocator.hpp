#pragma once

#include "libgc/collector.hpp"
#include "libgc/pager.hpp"

namespace tenure::detail::libgc {

/// The slow paths of allocation and of GC_free. Sizes include the byte that an end pointer needs.
/// Each takes the heap's lock, and those that allocate return null if there is no memory.
class Allocator {
public:
    Allocator(HeapParts& heap, Collector& collector) : heap_{heap}, collector_{collector} {}

    /// Also refills the caller's free list, if it has one for such objects.
    void* allocate(std::size_t bytes, unsigned kind);

    /// Stores a chain of objects, linked through their first words, in `*result`.
    void allocate_chain(std::size_t bytes, unsigned kind, void** result);

    /// For an object that no free list of the caller's can take.
    void free_directly(const Place& object);
    /// Gives back all but the start of a list that GC_free has made long.
    void shorten(FreeList& list, std::size_t object_bytes);
    void empty_own_lists();

    /// Whether an empty heap would have room for it. The caller has the lock.
    [[nodiscard]] bool could_fit(std::size_t bytes) const {
        return bytes <= std::min(heap_.size.limit(), largest_object_bytes);
    }

    void note_fork() { pager_ = nullptr; }

private:
    /// The caller has the lock.
    bool obtain(unsigned kind, std::size_t bytes, std::size_t most_bytes, Claim& claim);
    bool claim_within_limit(unsigned kind, std::size_t bytes, std::size_t most_bytes, Claim& claim);
    void page_ahead();
    void* allocate_from_list(std::size_t bytes, unsigned kind);
    void* allocate_large(std::size_t bytes, unsigned kind);

    /// Calls `keep(first, last, count)` with a chain of about `most_bytes`, unless there is no
    /// memory.
    template <class Keep>
    void with_new_chain(std::size_t bytes, unsigned kind, std::size_t most_bytes, Keep keep);

    HeapParts& heap_;
    Collector& collector_;
    Pager* pager_ = nullptr;
    bool may_page_ = heap_.config.parallel_gc_threads > 1;
    std::array<Address, 2> paged_from_{}; ///< each zone's last request
};

} // namespace tenure::detail::libgc
