#pragma once

#include <tenure/detail/thread_block.hpp>

// The library's side of references that are not strong. Each is a cell outside the heap, which
// lasts as long as its owner: hold a Pin on the owner while using one.

namespace tenure::detail {

struct Cell;

/// A WeakMap entry. `value` is kept alive for as long as `owner` and `key` both are. Throws
/// std::invalid_argument if `key` is null or outside the heap, and std::bad_alloc.
TENURE_API Cell* make_entry_cell(const void* owner, const void* key, const void* value);

/// The entry's value, or null once its key has died.
TENURE_API void* read_entry_cell(Cell* cell) noexcept;

/// Unlike reading, this keeps nothing alive.
TENURE_API bool is_cleared(const Cell* cell) noexcept;

/// The caller will not use `cell` again.
TENURE_API void drop_cell(Cell* cell) noexcept;

/// Changes after entries of this thread's heap have been cleared.
TENURE_API std::uint64_t entry_clearings() noexcept;

} // namespace tenure::detail
