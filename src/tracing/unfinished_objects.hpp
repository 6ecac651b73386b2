#pragma once

#include "roots/conservative.hpp"

namespace tenure::detail {

/// Keeps the invariant "unfinished" for objects that a collection has promoted while pinned.
///
/// Such an object may be in the middle of its constructor, whose stores skip the store barrier and
/// erase the arming of their slots. So all its slots stay in the card table for as long as a stack
/// points to it. Every function runs in a pause, or just after the stacks have been read.
class UnfinishedObjects {
public:
    UnfinishedObjects(HeapMemory& memory, const StackWords& stacks)
        : memory_{memory}, stacks_{stacks} {}

    void clear() { objects_.clear(); }

    /// For pinned objects that the collection may promote. A movable array's elements are stored
    /// through the barrier, and a large object is made under a Construction.
    void add(Object pinned) {
        const RegionKind kind = memory_.regions.kind_at(pinned.address());
        if (is_walkable(kind) && (pinned.layout().element_bytes == 0 ||
                                  (!is_movable(kind) && pinned.size() <= max_inline_bytes))) {
            objects_.push_back(pinned);
        }
    }

    void add(const ObjectList& pinned) {
        std::for_each(pinned.begin(), pinned.end(), [this](Object object) { add(object); });
    }

    /// Before anything moves: an object that no stack points to has left its constructor.
    void forget_finished() {
        objects_.erase_if([&](Object object) {
            return !is_old(memory_.regions.kind_at(object.address())) ||
                   !stacks_.any_inside(object.extent());
        });
    }

    /// Needed again in each pause, since card refinement takes the slots out like any others.
    void remember(CardTable& cards) {
        for (const Object object : objects_) {
            if (is_old(memory_.regions.kind_at(object.address()))) {
                cards.add_all_slots(object);
            }
        }
    }

private:
    HeapMemory& memory_;
    const StackWords& stacks_;
    ObjectList objects_;
};

} // namespace tenure::detail
