#include "roots/captures.hpp"

namespace tenure::detail {
namespace {

/// In place of the link, which is the complement of an address.
constexpr Address taken_link = 0;

Slot slot_of(Address capture) {
    return Slot{pointer_to<RefWord>(capture + offsetof(Capture, object))};
}

/// Returns the next list.
CaptureList* mark_as_taken(CaptureList& list) {
    return pointer_to<CaptureList>(
        ~__atomic_exchange_n(&list[0].complement, taken_link, __ATOMIC_SEQ_CST));
}

} // namespace

bool is_taken(const CaptureList& list) {
    return __atomic_load_n(&list[0].complement, __ATOMIC_SEQ_CST) == taken_link;
}

void flag_as_captured(HeapMemory& memory, Object object) {
    if (is_movable(memory.regions.kind_at(object.address())) && !object.header().is_captured()) {
        object.set_flag(Header::captured_bit);
        memory.regions.at(object.address()).has_captured = true;
    }
}

void PendingCaptures::add(CaptureList& list, std::size_t lane) {
    std::atomic<CaptureList*>& newest = lanes_[lane % lanes_.size()].newest;
    CaptureList* older = newest;
    do {
        // Relaxed pairs with nothing: the exchange below publishes the link.
        __atomic_store_n(&list[0].complement, ~address_of(older), __ATOMIC_RELAXED);
    } while (!newest.compare_exchange_weak(older, &list));
}

void PendingCaptures::add_again(CaptureList& list) {
    const std::lock_guard lock{adding_again_};
    if (is_taken(list)) {
        add(list, 0);
        has_added_again_ = true;
    }
}

void PendingCaptures::take_new_lists() {
    std::unique_lock lock{adding_again_};
    for (Lane& lane : lanes_) {
        for (CaptureList* list = lane.newest == nullptr ? nullptr : lane.newest.exchange(nullptr);
             list != nullptr; list = mark_as_taken(*list)) {
            for (const Capture& capture : std::span{*list}.subspan(1)) {
                if (!load_slot(slot_of(address_of(&capture))).has_target()) {
                    // The byte before a pointer is in its object, even if it is just past the end.
                    entries_.push_back({~capture.complement - 1, address_of(&capture)});
                }
            }
        }
    }
    const bool may_repeat = std::exchange(has_added_again_, false);
    lock.unlock();
    if (may_repeat && entries_.size() >= drop_repeats_at_) {
        drop_repeats();
    }
}

// A list that is added again repeats those of its entries that were still waiting.
void PendingCaptures::drop_repeats() {
    std::ranges::sort(entries_, {}, &Entry::capture);
    Address previous = 0;
    entries_.erase_if(
        [&](Entry entry) { return std::exchange(previous, entry.capture) == entry.capture; });
    drop_repeats_at_ = 2 * entries_.size() + 256;
}

void PendingCaptures::resolve(HeapMemory& memory, const Callback<bool(Entry)>& is_due,
                              const Callback<bool(Object)>& admits, Word colour, CardTable& cards) {
    take_new_lists();
    entries_.erase_if([&](Entry entry) {
        if (memory.regions.kind_at(entry.address) == RegionKind::free) {
            return true;
        }
        const bool is_chosen = is_due(entry);
        if (is_chosen) {
            chosen_.push_back(entry);
        }
        return is_chosen;
    });
    std::ranges::sort(chosen_, {}, &Entry::address);
    Address known_start = 0;
    for (const Entry entry : chosen_) {
        const Object object = walk_to_object(memory, entry.address, known_start);
        if (!object || !admits(object)) {
            continue;
        }
        flag_as_captured(memory, object);
        const Slot slot = slot_of(entry.capture);
        store_slot(slot, ColouredWord{object.address(), colour});
        if (is_old(memory.regions.kind_at(entry.capture))) {
            cards.add(slot);
        }
    }
    chosen_.reset();
    if (entries_.empty()) {
        entries_.reset();
    }
}

void PendingCaptures::resolve_all(HeapMemory& memory, const Callback<bool(Object)>& admits,
                                  Word colour, CardTable& cards) {
    resolve(
        memory, [](Entry /*entry*/) { return true; }, admits, colour, cards);
}

void PendingCaptures::pin_with(StackWords& stacks) {
    take_new_lists();
    for (const Entry entry : entries_) {
        const Address word = entry.address + 1;
        stacks.add({&word, 1});
    }
}

void PendingCaptures::drop_if(const Callback<bool(Address capture)>& is_dead) {
    entries_.erase_if([&](Entry entry) { return is_dead(entry.capture); });
}

} // namespace tenure::detail
