#include "roots/conservative.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

// The fewest addresses that are worth waking a worker for. Resolving needs fewer than sorting,
// since finding an address's object misses the cache.
constexpr std::size_t sorted_per_piece = 1024;
constexpr std::size_t resolved_per_piece = 256;

struct Part {
    std::size_t first;
    std::size_t end;
};

/// Calls `visit(piece, Part)` for each of `pieces` equal parts of [0, size).
template <class Visit>
void for_each_piece(WorkerPool& workers, std::size_t size, std::size_t pieces, Visit&& visit) {
    if (pieces <= 1) {
        visit(0, Part{0, size});
        return;
    }
    workers.for_each_index(pieces, [&](std::size_t piece) {
        visit(piece, Part{size * piece / pieces, size * (piece + 1) / pieces});
    });
}

} // namespace

Object walk_to_object(HeapMemory& memory, Address address, Address& known_start) {
    const std::size_t index = memory.regions.index_of(address);
    if (!is_walkable(memory.regions.kind(index))) {
        const Object object = memory.regions.humongous_object(index);
        const std::size_t bytes = memory.regions.at(object.start()).used;
        return Span{object.start(), object.start() + bytes}.contains(address) ? object : Object{};
    }
    const Address floor = std::max(known_start, memory.regions[index].span.start);
    Address start = memory.starts.at_or_before(address, floor);
    for (Address next = start + chunk_bytes(start); next <= address; next += chunk_bytes(next)) {
        // The next search here starts closer.
        if ((start ^ next) >= ObjectStarts::stretch_bytes) {
            memory.starts.note(next);
        }
        start = next;
    }
    known_start = start;
    const Object object = Object::starting_at(start);
    return object.header().is_filler() ? Object{} : object;
}

// Each round halves every piece about its median, until the workers have enough pieces to sort.
void StackWords::sort(Span heap, WorkerPool& workers) {
    addresses_.erase_if([&](Address address) { return !heap.contains(address); });
    Address* const all = addresses_.begin();
    const std::size_t size = addresses_.size();
    std::size_t pieces = 1;
    for (; pieces < workers.size() && size / pieces >= 2 * sorted_per_piece; pieces *= 2) {
        for_each_piece(workers, size, pieces, [&](std::size_t piece, Part part) {
            std::nth_element(all + part.first, all + size * (2 * piece + 1) / (2 * pieces),
                             all + part.end);
        });
    }
    for_each_piece(workers, size, pieces, [&](std::size_t /*piece*/, Part part) {
        std::sort(all + part.first, all + part.end);
    });
}

void StackWords::resolve(HeapMemory& memory, WorkerPool& workers, ObjectList& pinned,
                         const Callback<bool(std::size_t region)>& wanted) const {
    const std::size_t size = addresses_.size();
    pinned.clear();
    while (pinned.size() < size) {
        pinned.push_back({});
    }
    for_each_piece(workers, size, size / resolved_per_piece, [&](std::size_t /*piece*/, Part part) {
        Address known_start = 0;
        for (std::size_t index = part.first; index < part.end; ++index) {
            const std::size_t region = memory.regions.index_of(addresses_[index]);
            if (memory.regions.kind(region) != RegionKind::free && wanted(region)) {
                pinned[index] = walk_to_object(memory, addresses_[index], known_start);
            }
        }
    });
    Object previous;
    pinned.erase_if(
        [&](Object object) { return !object || std::exchange(previous, object) == object; });
}

} // namespace tenure::detail
