#pragma once

#include <tenure/detail/locking.hpp>

namespace tenure::detail {

/// The object whose monitor the calling thread holds through `entry`.
void* locked_object(const LockEntry* entry);

/// For when the thread leaves a heap, whose table of Roots a spare slot would keep.
void drop_spare_locks() noexcept;

} // namespace tenure::detail
