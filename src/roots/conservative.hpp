#pragma once

#include "os/callback.hpp"
#include "os/mapped_vector.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

namespace tenure::detail {

using ObjectList = MappedVector<Object>;

/// The object whose header or body holds `address`, if any. The address is in a region that is in
/// use, and in which no thread has a buffer. `known_start` is 0, or where the previous, lower
/// address led: no stretch is walked twice.
Object walk_to_object(HeapMemory& memory, Address address, Address& known_start);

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
    void sort(Span heap, WorkerPool& workers);

    [[nodiscard]] std::span<const Address> addresses() const { return addresses_; }

    [[nodiscard]] bool any_inside(Span span) const {
        const Address* found = std::lower_bound(addresses_.begin(), addresses_.end(), span.start);
        return found != addresses_.end() && *found < span.end;
    }

    /// Fills `pinned`, in address order, from the regions for which `wanted(index)` holds. No
    /// thread has a buffer in those.
    void resolve(HeapMemory& memory, WorkerPool& workers, ObjectList& pinned,
                 const Callback<bool(std::size_t region)>& wanted) const;

private:
    MappedVector<Address> addresses_;
};

} // namespace tenure::detail
