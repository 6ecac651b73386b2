#pragma once

#include "leaks/heap_graph.hpp"
#include "os/foreign_memory.hpp"

namespace tenure::detail {

class GraphSearch;

/// The Roots that managed objects own: as members, or in a std::vector or std::function member.
///
/// No type says where it has a Root. But a Root is the address of a slot, and its owner owes a
/// destructor, so this looks for such addresses in such objects. It is made and used in a pause.
class InnerRoots {
public:
    InnerRoots(HeapCore& core, const HeapGraph& graph, os::ForeignMemory& foreign);

    /// Calls `visit(std::uint32_t type)` for the owner of each.
    template <class Visit>
    void for_each_owner_type(Visit&& visit) const {
        for (const Sighting& sighting : sightings_) {
            visit(sighting.owner.header().type());
        }
    }

    /// If most of what is alive would be dead had these Roots been Refs: the type that owns most of
    /// the Roots at fault. Otherwise 0.
    [[nodiscard]] std::uint32_t type_that_fills_heap() const;

private:
    struct UsedSlot {
        Address address;
        Object target;
        std::int64_t copies_elsewhere; ///< the Roots that share it, less those that were seen
    };

    struct Sighting {
        Object owner;
        const UsedSlot* slot;
    };

    void search(Object owner);
    void search_block(Object owner, Span block);
    [[nodiscard]] Span closure_at(Address address);
    bool note(Object owner, Address word);

    /// Finds what would be alive if these Roots were Refs. Returns false if it gave up.
    [[nodiscard]] bool follow_as_refs(GraphSearch& search) const;
    void follow_roots_of(Object owner, GraphSearch& search) const;

    const HeapGraph& graph_;
    os::ForeignMemory& foreign_;
    MappedVector<UsedSlot> slots_;     ///< ordered by address
    MappedVector<Sighting> sightings_; ///< ordered by owner
};

} // namespace tenure::detail
