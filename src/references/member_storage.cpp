#include "references/member_storage.hpp"

#include <tenure/root.hpp>

#include <new>
#include <vector>

namespace tenure::detail {
namespace {

bool has_containers(Object object) { return !object.layout().info->storage_offsets.empty(); }

} // namespace

FinalizerTask* MemberStorage::task_of(Object array) const {
    const DeadArray* const found = std::ranges::lower_bound(arrays_, array, {}, &DeadArray::array);
    const bool owed = found != arrays_.end() && found->array == array &&
                      !found->task->is_finished() && !found->task->is_begun();
    return owed ? found->task : nullptr;
}

// `enter(task)` says whether to go on below an array that has one. Storage without a destructor is
// always passed through. It may move, and nest to any depth, hence the list of Roots.
template <class Enter>
void MemberStorage::walk(Object owner, Enter enter) const {
    std::vector<Root<void>> pending;
    const auto visit = [&](Object storage) {
        if (storage.layout().info->destroy != nullptr) {
            if (FinalizerTask* const task = task_of(storage); task == nullptr || !enter(*task)) {
                return;
            }
        }
        if (has_containers(storage)) {
            try {
                pending.emplace_back(KnownStart{pointer_to(storage.address())});
            } catch (const std::bad_alloc&) {
                // What lies below is still destroyed, though in no order or by a later batch.
                return;
            }
        }
    };
    for_each_storage(owner, visit);
    while (!pending.empty()) {
        const Root<void> next = std::move(pending.back());
        pending.pop_back();
        for_each_storage(Object{address_of(next.get())}, visit);
    }
}

void MemberStorage::survey(FinalizerBatch& batch) {
    for (FinalizerTask& task : batch.arrays) {
        if (!task.is_finished()) {
            arrays_.push_back({task.object(), &task});
        }
    }
    if (arrays_.empty()) {
        return;
    }
    std::ranges::sort(arrays_, {}, &DeadArray::array);
    for (const auto* list : {&batch.objects, &batch.arrays}) {
        for (const FinalizerTask& owner : *list) {
            // A forked child surveys a batch that its parent had already surveyed.
            has_subordinates_ = has_subordinates_ || owner.is_subordinate();
            if (owner.is_finished() || owner.is_subordinate() || !has_containers(owner.object())) {
                continue;
            }
            walk(owner.object(), [&](FinalizerTask& task) {
                // A container that was moved into one of its own elements leads back to the start.
                if (&task == &owner || task.is_subordinate()) {
                    return false;
                }
                task.subordinate();
                has_subordinates_ = true;
                return true;
            });
        }
    }
}

void MemberStorage::destroy_members_of(Object owner,
                                       const Callback<void(FinalizerTask&)>& destroy) const {
    if (has_containers(owner)) {
        walk(owner, [&](FinalizerTask& task) {
            const bool subordinate = task.is_subordinate();
            if (subordinate) {
                destroy(task);
            }
            return subordinate;
        });
    }
}

void MemberStorage::reset() {
    arrays_.reset();
    has_subordinates_ = false;
}

} // namespace tenure::detail
