#include "roots/captures.hpp"

namespace tenure::detail {
namespace {

/// In place of the link, which is the complement of an address.
constexpr Address taken_link = 0;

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
        list[0].complement = ~address_of(older);
    } while (!newest.compare_exchange_weak(older, &list));
}

void PendingCaptures::take_new_lists() {
    for (Lane& lane : lanes_) {
        for (CaptureList* list = lane.newest == nullptr ? nullptr : lane.newest.exchange(nullptr);
             list != nullptr; list = mark_as_taken(*list)) {
            for (const Capture& capture : std::span{*list}.subspan(1)) {
                // The byte before a pointer is in its object, even if it points just past the end.
                entries_.push_back({~capture.complement - 1, address_of(&capture)});
            }
        }
    }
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
        const Slot slot{pointer_to<RefWord>(entry.capture + offsetof(Capture, object))};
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
