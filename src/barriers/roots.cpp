// Reading, assigning and freeing a Root's slot.
#include "barriers/real_time_barriers.hpp"
#include "barriers/slow_path.hpp"
#include "object/parts.hpp"
#include "os/fatal.hpp"
#include "roots/root_table.hpp"
#include "scopes/open_scopes.hpp"

#include <tenure/errors.hpp>

namespace tenure::detail {
namespace {

/// The calling thread, if its inline paths are open: it is attached, runs, has no scope open, and
/// no collector wants it. The caller is Uninterrupted, so no pause begins until that ends.
TENURE_INLINE HeapThread* undisturbed_thread() {
    if (!Width<Word>::may_overwrite(null_word)) [[unlikely]] {
        return nullptr;
    }
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr) {
        __builtin_unreachable();
    }
    return &HeapThread::of(*mutator);
}

/// Whether the slot can be pointed elsewhere without a copy of its Root noticing.
TENURE_INLINE bool is_reusable(const RootSlot* slot, const HeapThread& thread) {
    return slot != nullptr && slot->owners == 1 && &RootTable::of(slot) == thread.core.roots.get();
}

/// Returns `slot` itself or a new one, or null if the thread needs another page.
TENURE_INLINE RootSlot* try_point(RootSlot* slot, ColouredWord word, const HeapThread& thread) {
    const unsigned parity = RootTable::parity_of(word);
    if (is_reusable(slot, thread)) {
        RootPage::of(slot).point(*slot, word, parity);
        return slot;
    }
    RootPage* const page = thread.root_page;
    return page != nullptr && page->has_free_slot() ? &page->take_slot(word, parity) : nullptr;
}

TENURE_INLINE RootSlot* point_root_quickly(RootSlot* slot, const void* target) {
    const Uninterrupted scope;
    const HeapThread* const thread = undisturbed_thread();
    if (thread == nullptr || !thread->core.memory.regions.span().contains(address_of(target)) ||
        !is_header(word_before(target))) [[unlikely]] {
        return nullptr;
    }
    return try_point(slot, ColouredWord{with_good_colour(target)}, *thread);
}

/// Returns null if the system refuses memory.
TENURE_INLINE RootSlot* point_root_slowly(RootSlot* slot, const void* target) {
    const SlowPath path{"made a Root"};
    HeapThread& thread = path.thread;
    thread.poll();
    if (!thread.core.memory.regions.span().contains(address_of(target))) {
        fatal("a Root was pointed at %p, which is not in the heap that this thread is attached to",
              target);
    }
    // Only a Ref can have passed on an address that was not searched for its object's start.
    const Address object = address_of(checked_start(target, "a Ref"));
    OpenScopes* const scopes = OpenScopes::if_open(thread);
    const bool lends = scopes != nullptr && scopes->lends_to_root(object);
    const ColouredWord word{object, thread.masks.good | (lends ? colour::lent : 0)};
    RootSlot* pointed = try_point(slot, word, thread);
    if (pointed == nullptr) {
        thread.root_page =
            thread.core.roots->claim_page(thread.root_page, thread.core.memory.regions.span());
        pointed = try_point(slot, word, thread);
    }
    if (lends && pointed != nullptr) {
        scopes->loans.lend(*pointed, object);
    }
    return pointed;
}

/// The commonest case of assign_root(), as one straight line with no frame. Null if it is another.
TENURE_INLINE RootSlot* try_make_root(const void* target) {
    const Uninterrupted scope;
    if (const HeapThread* const thread = undisturbed_thread()) [[likely]] {
        RootPage* const page = thread->root_page;
        const ColouredWord word{with_good_colour(target)};
        if (page != nullptr && page->heap.contains(address_of(target)) &&
            is_header(word_before(target)) &&
            page->is_next_slot_remembered(RootTable::parity_of(word))) [[likely]] {
            return &page->take_remembered_slot(word);
        }
    }
    return nullptr;
}

__attribute__((noinline)) RootPlace make_root_after_search(const void* pointer, PartHint& hint) {
    const Place place = find_place(pointer, hint, "a Root");
    return {make_root(place.object), place.offset};
}

/// For a slot that has no other owner. Fails unless the thread has claimed its page.
TENURE_INLINE bool try_recycle(RootSlot& slot) {
    const Uninterrupted scope;
    if (is_tripped() || HeapThread::of(*Mutator::current()).root_page != &RootPage::of(&slot))
        [[unlikely]] {
        return false;
    }
    RootPage::of(&slot).put_in_free_list(slot);
    return true;
}

/// For a word that a scope has lent. If that is another thread's, it gets to know: see Loans.
void report_if_foreign(HeapThread& thread, RootSlot& slot, ColouredWord word) {
    const OpenScopes* const scopes = OpenScopes::if_open(thread);
    if (scopes == nullptr || !scopes->levels.has_taken(word.good_target())) {
        const std::lock_guard lock{thread.core.sightings.lock};
        thread.core.sightings.add(word.good_target());
        replace_slot(&slot.word, word, ColouredWord{word.bits() & ~colour::lent});
    }
}

TENURE_INLINE void* load_from_root(RootSlot* slot) {
    const SlowPath path{"read a Root"};
    HeapCore& core = path.thread.core;
    const ColouredWord word = path.read(&slot->word);
    if (word.has_target() && &RootTable::of(slot) != core.roots.get()) {
        fatal("a thread read a Root of one heap while it was attached to another");
    }
    if (word.has_any(colour::lent) && word.has_target()) {
        report_if_foreign(path.thread, *slot, word);
    }
    if (!word.has_any(path.thread.masks.store_bad) || !word.has_target()) {
        return pointer_to(word.good_target());
    }
    return pointer_to(core.barriers().heal(path.thread, &slot->word, word));
}

} // namespace

void* load_root_slow(RootSlot* slot) noexcept {
    if (const RealTimeMemory* const memory = own_real_time_memory) [[unlikely]] {
        return pointer_to(RealTimeBarriers{*memory}.load(&slot->word));
    }
    return enter_slow_path<load_from_root>(slot);
}

RootSlot* make_root(const void* target) {
    RootSlot* const slot = try_make_root(target);
    return slot != nullptr ? slot : assign_root(nullptr, target);
}

RootPlace make_root(const void* pointer, PartHint& hint) {
    if (RootSlot* const slot = Reach::if_known(hint) == 0 ? try_make_root(pointer) : nullptr)
        [[likely]] {
        return {slot, 0};
    }
    return make_root_after_search(pointer, hint);
}

__attribute__((noinline)) RootSlot* assign_root(RootSlot* slot, const void* target) {
    RootSlot* pointed = nullptr;
    if (target != nullptr) {
        pointed = point_root_quickly(slot, target);
        if (pointed == nullptr) [[unlikely]] {
            pointed = enter_slow_path<point_root_slowly>(slot, target);
        }
        if (pointed == nullptr) [[unlikely]] {
            throw OutOfMemory{"the system refused memory for the table of Roots"};
        }
    }
    if (slot != nullptr && slot != pointed) {
        release_root(slot);
    }
    return pointed;
}

void release_root(RootSlot* slot) noexcept {
    // The only owner needs no read-modify-write: no other Root exists that a thread could copy.
    if (slot->owners == 1) [[likely]] {
        if (try_recycle(*slot)) [[likely]] {
            return;
        }
        // Release pairs with the load in RootPage::sweep(), after which the slot is reused.
        slot->owners.store(0, std::memory_order_release);
    } else if (--slot->owners != 0) {
        return;
    }
    RootPage::of(slot).note_freed_slot();
}

} // namespace tenure::detail
