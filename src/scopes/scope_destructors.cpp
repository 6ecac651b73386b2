#include "scopes/scope_destructors.hpp"

#include "native/thread_cache.hpp"
#include "threads/mutator.hpp"

#include <ranges>

namespace tenure::detail {

ScopeDestructors& ScopeDestructors::claim() {
    ScopeDestructors* each = this;
    for (; each->is_claimed_; each = each->next_.get()) {
        if (each->next_ == nullptr) {
            auto another = (UnscannedScope{}, std::make_unique<ScopeDestructors>());
            const BetweenPauses scope;
            each->next_ = std::move(another);
        }
    }
    each->is_claimed_ = true;
    return *each;
}

void ScopeDestructors::clear() {
    batch_.objects.clear();
    batch_.arrays.clear();
}

void ScopeDestructors::add_if_owed(Object object) {
    const Layout& layout = object.layout();
    if (layout.info->destroy != nullptr && object.header().is_finalizable()) {
        set_finalizable(pointer_to(object.address()), false);
        (layout.element_bytes != 0 ? batch_.arrays : batch_.objects)
            .push_back(FinalizerTask{object.address()});
    }
}

void ScopeDestructors::run() {
    const Callback<void(FinalizerTask&)> destroy_storage = [](FinalizerTask& storage) {
        storage.destroy();
        storage.finish();
    };
    members_.survey(batch_);
    for (DestructorList* const list : {&batch_.objects, &batch_.arrays}) {
        for (FinalizerTask* task = list->end(); task != list->begin();) {
            if ((--task)->is_finished() || task->is_subordinate()) {
                continue;
            }
            task->destroy();
            if (members_.has_subordinates()) {
                members_.destroy_members_of(task->object(), destroy_storage);
            }
            task->finish();
        }
    }
    std::ranges::for_each(batch_.arrays, &FinalizerTask::postpone);
    members_.reset();
}

} // namespace tenure::detail
