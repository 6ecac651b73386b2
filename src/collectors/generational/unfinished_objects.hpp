#pragma once

#include "roots/conservative.hpp"

namespace tenure::detail {

/// Keeps the invariant "unfinished" for objects that a full pause has promoted while pinned.
///
/// Such an object may be in the middle of its constructor, whose stores skip the store barrier and
/// erase the arming of their slots. So all its slots stay in the card table for as long as a stack
/// points to it. Every function runs in a pause.
class UnfinishedObjects {
public:
    UnfinishedObjects(HeapMemory& memory, const StackWords& stacks)
        : memory_{memory}, stacks_{stacks} {}

    /// Before a full pause promotes `pinned`.
    void replace_with(const ObjectList& pinned) {
        objects_.clear();
        for (const Object object : pinned) {
            // An object that is born old is remembered by its own thread, and an array's elements
            // are stored through the barrier, so neither is listed.
            const RegionKind kind = memory_.regions.kind_at(object.address());
            if ((is_young(kind) || kind == RegionKind::old) && object.layout().element_bytes == 0) {
                objects_.push_back(object);
            }
        }
    }

    /// Before anything moves: an object that no stack points to has left its constructor.
    void forget_finished() {
        objects_.erase_if([&](Object object) {
            return !is_old(memory_.regions.kind_at(object.address())) ||
                   !stacks_.any_inside(object.extent());
        });
    }

    /// Needed again in each pause, since card refinement takes the slots out like any others.
    void remember() {
        for (const Object object : objects_) {
            if (is_old(memory_.regions.kind_at(object.address()))) {
                memory_.remembered().add_all_slots(object);
            }
        }
    }

private:
    HeapMemory& memory_;
    const StackWords& stacks_;
    ObjectList objects_;
};

} // namespace tenure::detail
