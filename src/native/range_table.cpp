#include "native/range_table.hpp"

#include "os/fatal.hpp"
#include "os/futex.hpp"

#include <cstdlib>

namespace tenure::detail {

void RangeTable::add(Address object, std::size_t bytes) {
    std::atomic<Entry*>& bucket = buckets_[bucket_of(object)];
    for (Entry* entry = bucket; entry != nullptr; entry = entry->next) {
        if (Address none = 0;
            entry->object == 0 && entry->object.compare_exchange_strong(none, object)) {
            entry->bytes = bytes;
            return;
        }
    }
    // The exception may be std::bad_alloc, so a few entries need no memory.
    static constinit std::array<Entry, 64> spare;
    static constinit std::atomic<std::size_t> spare_used{0};
    void* memory = std::malloc(sizeof(Entry));
    if (const std::size_t index = memory == nullptr ? spare_used++ : SIZE_MAX;
        index < spare.size()) {
        memory = &spare[index];
    } else if (memory == nullptr) {
        fatal("no memory to note an exception or a thread, which has to be scanned");
    }
    auto* const entry = new (memory) Entry{.object = object, .bytes = bytes, .next = bucket};
    while (!bucket.compare_exchange_weak(entry->next, entry)) {
    }
}

RangeTable::Entry* RangeTable::find(Address object) const {
    Entry* entry = buckets_[bucket_of(object)];
    while (entry != nullptr && entry->object != object) {
        entry = entry->next;
    }
    return entry;
}

void RangeTable::remove(Address object) {
    if (Entry* const entry = find(object)) {
        entry->bytes = 0;
        // First, or a reader could pair this object's address with the next one's size.
        for (os::Backoff backoff; readers_ != 0;) {
            backoff.wait();
        }
        entry->object = 0;
    }
}

void RangeTable::clear() {
    for (const std::atomic<Entry*>& bucket : buckets_) {
        for (Entry* entry = bucket; entry != nullptr; entry = entry->next) {
            entry->bytes = 0;
            entry->object = 0;
        }
    }
}

void RangeTable::for_each(Callback<void(Span)> visit) {
    ++readers_;
    for (const std::atomic<Entry*>& bucket : buckets_) {
        for (const Entry* entry = bucket; entry != nullptr; entry = entry->next) {
            // An entry whose size is not 0 keeps its object until the readers have gone.
            if (const std::size_t bytes = entry->bytes; bytes != 0) {
                const Address object = entry->object;
                visit({object, object + bytes});
            }
        }
    }
    --readers_;
}

} // namespace tenure::detail
