#pragma once

#include "references/member_storage.hpp"

#include <memory>

namespace tenure::detail {

/// The destructors that one scope owes at its end, which its own thread runs. Their objects stay
/// pinned until then, whatever becomes of the scope.
class ScopeDestructors {
public:
    /// One of the list that starts here, which is the caller's until release(). A destructor may
    /// end a scope of its own, so there can be several. Throws std::bad_alloc.
    ScopeDestructors& claim();
    void release() { is_claimed_ = false; }

    // In a slow path.
    void clear();
    void add_if_owed(Object object);

    [[nodiscard]] bool empty() const { return batch_.size() == 0; }

    /// Outside any slow path.
    void run();

    /// Calls `visit(Object)` for those of the whole list that have yet to return.
    template <class Visit>
    void for_each_due(Visit visit) const {
        for (const ScopeDestructors* each = this; each != nullptr; each = each->next_.get()) {
            for (const DestructorList* list : {&each->batch_.objects, &each->batch_.arrays}) {
                for (const FinalizerTask& task : *list) {
                    if (const Object object = task.object()) {
                        visit(object);
                    }
                }
            }
        }
    }

private:
    FinalizerBatch batch_;
    MemberStorage members_;
    bool is_claimed_ = false;
    std::unique_ptr<ScopeDestructors> next_;
};

} // namespace tenure::detail
