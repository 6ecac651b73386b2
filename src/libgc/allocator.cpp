#include "libgc/allocator.hpp"

#include "libgc/heap_lock.hpp"
#include "libgc/sampling.hpp"

#include <cstring>

namespace tenure::detail::libgc {

namespace {

constexpr std::size_t least_refill_bytes = 512;
constexpr std::size_t most_refill_bytes = block_bytes;
constexpr std::size_t chain_bytes = 4 * kib;

struct Chain {
    void* first = nullptr;
    void* last = nullptr;
};

/// With a `Bytes` of 0, the size is not known until run time.
template <std::size_t Bytes>
Chain link_slots(const Claim& claim, bool clears) {
    const std::size_t bytes = Bytes != 0 ? Bytes : claim.object_bytes;
    void* first = nullptr;
    void** link = &first;
    claim.for_each_object([&](Address object) {
        if (clears) {
            std::memset(pointer_to(object), 0, bytes);
        }
        *link = pointer_to(object);
        link = pointer_to<void*>(object);
    });
    *link = nullptr;
    return {first, link};
}

Chain make_chain(const Claim& claim, const Kind& kind) {
    const bool clears = kind.is_cleared && !kind.is_self_describing();
    switch (claim.object_bytes) {
    case 16:
        return link_slots<16>(claim, clears);
    case 32:
        return link_slots<32>(claim, clears);
    case 48:
        return link_slots<48>(claim, clears);
    case 64:
        return link_slots<64>(claim, clears);
    default:
        return link_slots<0>(claim, clears);
    }
}

} // namespace

bool Allocator::claim_within_limit(unsigned kind, std::size_t bytes, std::size_t most_bytes,
                                   Claim& claim) {
    const auto try_claim = [&](std::size_t growth_bytes) {
        heap_.spans.claim(kind, bytes, most_bytes, growth_bytes, claim);
        return claim.count != 0;
    };
    // The heap grows only once the sweep has found all the room that there is.
    while (heap_.sweeper.has_work()) {
        if (try_claim(0)) {
            return true;
        }
        if (!collector_.sweep_more()) {
            break;
        }
    }
    return try_claim(heap_.size.room()) ||
           (heap_.spans.release(SIZE_MAX) != 0 && try_claim(heap_.size.room()));
}

void Allocator::page_ahead() {
    // A small program keeps its single thread, and its small size.
    constexpr std::size_t least_bytes = 32 * mib;
    for (std::size_t index = 0; may_page_ && index < paged_from_.size(); ++index) {
        const Zone& zone = heap_.spans.zones()[index];
        const Span pages = zone.next_to_be_touched();
        if (std::exchange(paged_from_[index], pages.start) == pages.start ||
            zone.committed_bytes() < least_bytes || heap_.size.room() < 4 * pages.size()) {
            continue;
        }
        try {
            pager_ = pager_ != nullptr ? pager_ : new Pager;
            pager_->request(index, pages);
        } catch (const std::system_error&) {
            may_page_ = false; // the program then takes those faults itself
        }
    }
}

bool Allocator::obtain(unsigned kind, std::size_t bytes, std::size_t most_bytes, Claim& claim) {
    if (could_fit(bytes)) {
        if (const std::size_t interval = heap_.config.gc_stress_interval; interval != 0) {
            most_bytes = std::min(most_bytes, std::min<std::size_t>(interval, 8) * bytes);
        }
        const std::size_t count =
            std::max<std::size_t>(most_bytes / std::max(bytes, granule_bytes), 1);
        collector_.step(count * bytes, count);
        for (std::size_t collections = 0;; ++collections) {
            if (claim_within_limit(kind, bytes, most_bytes, claim)) {
                heap_.dirty.expect_writes(heap_.arena.block_of(claim.start));
                heap_.size.tell_client();
                page_ahead();
                return true;
            }
            if (collections > GC_max_retries ||
                !collector_.collect(Cause::allocation_failure, never_stop)) {
                break;
            }
        }
    }
    warn_client("out of memory, with a heap limit of %lu MB", heap_.size.limit() / mib);
    return false;
}

template <class Keep>
void Allocator::with_new_chain(std::size_t bytes, unsigned kind, std::size_t most_bytes,
                               Keep keep) {
    const auto link = [&](const Claim& claim) {
        const Chain chain = make_chain(claim, kinds[kind]);
        keep(chain.first, chain.last, claim.count);
    };
    Claim claim;
    {
        const HeapLock lock;
        if (!obtain(kind, bytes, most_bytes, claim)) {
            return;
        }
        if (own_thread == nullptr || !kinds[kind].is_cached) {
            link(claim);
            return;
        }
        own_free_lists->claim = claim;
    }
    link(own_free_lists->claim);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    own_free_lists->claim.count = 0;
}

void* Allocator::allocate(std::size_t bytes, unsigned kind) {
    if (bytes <= largest_small_bytes && own_thread != nullptr && kinds[kind].is_cached) {
        return allocate_from_list(bytes, kind);
    }
    void* object = nullptr;
    if (bytes > largest_small_bytes) {
        object = allocate_large(bytes, kind);
    } else {
        with_new_chain(bytes, kind, 0,
                       [&](void* first, void* /*last*/, std::size_t /*count*/) { object = first; });
    }
    if (object != nullptr && is_sampling()) {
        consider_sample(object);
    }
    return object;
}

void* Allocator::allocate_from_list(std::size_t bytes, unsigned kind) {
    FreeList& list = own_free_lists->of(kind, class_for(bytes));
    if (list.head == nullptr) {
        const std::size_t slot_bytes = size_classes[class_for(bytes)].bytes;
        list.refill_bytes = static_cast<std::uint32_t>(
            std::clamp<std::size_t>(2 * list.refill_bytes, least_refill_bytes, most_refill_bytes));
        with_new_chain(slot_bytes, kind, list.refill_bytes,
                       [&](void* first, void* last, std::size_t count) {
                           list.push(first, last);
                           if (is_sampling()) {
                               pick_samples(list, count, slot_bytes);
                           }
                       });
    }
    const bool is_sample = list.take_flag();
    void* const object = list.pop();
    if (is_sample) {
        record_sample(object);
    }
    return object;
}

void* Allocator::allocate_large(std::size_t bytes, unsigned kind) {
    Claim claim;
    {
        const HeapLock lock;
        if (!obtain(kind, bytes, 0, claim)) {
            return nullptr;
        }
    }
    // The claim on this stack keeps the object alive meanwhile.
    if (kinds[kind].is_cleared && !claim.stale.empty()) {
        const Address end = std::min(claim.stale.end, claim.start + claim.object_bytes);
        std::memset(pointer_to(claim.stale.start), 0, end - claim.stale.start);
    }
    return pointer_to(claim.start);
}

void Allocator::allocate_chain(std::size_t bytes, unsigned kind, void** result) {
    *result = nullptr;
    if (bytes > largest_small_bytes) {
        if ((*result = allocate_large(bytes, kind)) != nullptr) {
            FreeList::link(*result) = nullptr;
        }
        return;
    }
    with_new_chain(size_classes[class_for(bytes)].bytes, kind, chain_bytes,
                   [&](void* first, void* /*last*/, std::size_t /*count*/) { *result = first; });
}

void Allocator::free_directly(const Place& object) {
    const HeapLock lock;
    if (kinds[object.format->kind].is_self_describing()) {
        FreeList::link(pointer_to(object.start)) = nullptr; // its type may be freed next
    }
    collector_.totals.freed_since += object.bytes;
    if (object.bytes > largest_small_bytes && collector_.is_marking() && GC_dont_gc != 0) {
        collector_.distrust_marks(); // the marking might never end, and so never free it
    }
    heap_.spans.give_back(object, collector_.is_marking());
}

void Allocator::shorten(FreeList& list, std::size_t object_bytes) {
    constexpr std::uint32_t room = 4 * block_bytes;
    own_free_lists->granted_room += room;
    list.unchecked_room += room;
    void** rest = &list.head;
    for (std::size_t kept = 0; *rest != nullptr && kept < most_refill_bytes; kept += object_bytes) {
        rest = &FreeList::link(FreeList::target_of(*rest));
    }
    if (*rest == nullptr) {
        return;
    }
    const HeapLock lock;
    FreeList::for_each_from(std::exchange(*rest, nullptr), [&](Address freed) {
        heap_.spans.give_back(heap_.arena.locate(freed), collector_.is_marking());
    });
}

void Allocator::empty_own_lists() {
    const HeapLock lock;
    own_free_lists->for_each_object([&](Address object) {
        heap_.spans.give_back(heap_.arena.locate(object), collector_.is_marking());
    });
    collector_.totals.freed_since += own_free_lists->unreported_bytes();
    own_free_lists->lists = {};
}

} // namespace tenure::detail::libgc
