#pragma once

#include "os/mapped_vector.hpp"
#include "spaces/heap_memory.hpp"

namespace tenure::detail {

using ObjectList = MappedVector<Object>;

/// Stack words, and the objects that they pin: those they point into, or just past.
///
/// Dead objects are turned into fillers before their references can dangle, so whatever a stale
/// word finds is safe to trace.
class StackWords {
public:
    void clear() { addresses_.clear(); }

    void add(std::span<const Address> words) {
        for (const Address word : words) {
            addresses_.push_back(word - 1);
            addresses_.push_back(word);
        }
    }

    /// Call it after the last add().
    void sort(Span heap) {
        addresses_.erase_if([&](Address address) { return !heap.contains(address); });
        std::sort(addresses_.begin(), addresses_.end());
    }

    [[nodiscard]] std::span<const Address> addresses() const { return addresses_; }

    [[nodiscard]] bool any_inside(Span span) const {
        const Address* found = std::lower_bound(addresses_.begin(), addresses_.end(), span.start);
        return found != addresses_.end() && *found < span.end;
    }

    /// Fills `pinned`, in address order, from the regions for which `wanted(index)` holds. No
    /// thread has a buffer in those.
    template <class Wanted>
    void resolve(HeapMemory& memory, ObjectList& pinned, Wanted&& wanted) const {
        pinned.clear();
        Address known_start = 0;
        for (const Address address : addresses_) {
            const std::size_t index = memory.regions.index_of(address);
            if (memory.regions.kind(index) != RegionKind::free && wanted(index)) {
                const Object object = object_at(memory, address, known_start);
                if (object && (pinned.empty() || pinned[pinned.size() - 1] != object)) {
                    pinned.push_back(object);
                }
            }
        }
    }

private:
    static Object object_at(HeapMemory& memory, Address address, Address& known_start);

    MappedVector<Address> addresses_;
};

} // namespace tenure::detail
