// The end of a Construction. Its start is an allocation: see allocation.cpp.
#include "barriers/slow_path.hpp"
#include "scopes/real_time_memory.hpp"

namespace tenure::detail {

Construction::~Construction() {
    const Object object{address_of(object_)};
    const auto note_completion = [&] {
        if (completed_ != 0 && object.layout().info->destroy != nullptr) {
            set_finalizable(object_, true);
        }
    };
    if (own_real_time_memory != nullptr) [[unlikely]] {
        note_completion();
        return;
    }
    const SlowPath path{"finished a constructor"};
    path.thread.poll();
    path.thread.constructing = outer_;
    path.thread.remember_slots(object);
    note_completion();
}

} // namespace tenure::detail
