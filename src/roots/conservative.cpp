#include "roots/conservative.hpp"

namespace tenure::detail {

// `known_start` is where the previous, lower address led: no stretch is walked twice.
Object StackWords::object_at(HeapMemory& memory, Address address, Address& known_start) {
    const std::size_t index = memory.regions.index_of(address);
    if (!is_walkable(memory.regions.kind(index))) {
        const Object object = memory.regions.humongous_object(index);
        const std::size_t bytes = memory.regions.at(object.start()).used;
        return Span{object.start(), object.start() + bytes}.contains(address) ? object : Object{};
    }
    const Address floor = std::max(known_start, memory.regions[index].span.start);
    Address start = memory.starts.at_or_before(address, floor);
    for (Address next = start + cell_bytes(start); next <= address; next += cell_bytes(next)) {
        start = next;
    }
    known_start = start;
    const Object object = Object::starting_at(start);
    return object.header().is_filler() ? Object{} : object;
}

} // namespace tenure::detail
