#pragma once

#include "os/callback.hpp"
#include "references/finalizer_queue.hpp"

#include <tenure/detail/stack_pin.hpp>
#include <tenure/ref.hpp>

namespace tenure::detail {

/// Calls `visit(Object)` for the storage of each container in `owner`, or in its elements.
template <class Visit>
void for_each_storage(Object owner, Visit visit) {
    const StackPin pin{pointer_to(owner.address())};
    const Layout& layout = owner.layout();
    const bool is_array = layout.element_bytes != 0;
    const Address first = is_array ? owner.start() + layout.bytes : owner.address();
    for (std::size_t i = 0; i < (is_array ? owner.length() : 1); ++i) {
        for (const std::size_t offset : layout.info->storage_offsets) {
            const void* const storage =
                pointer_to<Ref<void>>(first + i * layout.element_bytes + offset)->get();
            if (storage != nullptr) {
                const StackPin held{storage};
                visit(Object{address_of(storage)});
            }
        }
    }
}

/// Makes the elements of a Vector or HashMap outlive the object that the container is part of.
///
/// A container has no destructor: its elements are in an array, its storage, which dies in the same
/// collection as the owner and has a task of its own. That task is made subordinate, and runs only
/// if the storage still belongs to the owner when the owner's destructor has returned. Storage that
/// is still alive, since a stack points to an element, has no task and is left alone.
///
/// It is for the thread that runs the batch, which reads the containers through the barriers.
class MemberStorage {
public:
    /// Finds the subordinate tasks.
    void survey(FinalizerBatch& batch);

    /// Calls `destroy` for the subordinate tasks of the storage that `owner` has now, at any depth,
    /// each before those of the containers among its elements.
    void destroy_members_of(Object owner, const Callback<void(FinalizerTask&)>& destroy) const;

    [[nodiscard]] bool has_subordinates() const { return has_subordinates_; }

    void reset();

private:
    struct DeadArray {
        Object array;
        FinalizerTask* task;
    };

    /// Null unless the array has a task that has not begun.
    [[nodiscard]] FinalizerTask* task_of(Object array) const;

    template <class Enter>
    void walk(Object owner, Enter enter) const;

    MappedVector<DeadArray> arrays_; ///< sorted by address; such arrays never move
    bool has_subordinates_ = false;
};

} // namespace tenure::detail
