#pragma once

#include "barriers/slow_path.hpp"

#include <tenure/detail/cells.hpp>

namespace tenure::detail {

struct CellRequest {
    Cell::Kind kind = Cell::Kind::plain;
    bool has_queue = false;
    std::uint64_t extra = 0;
    const void* owner = nullptr;
    const void* key = nullptr;
    const void* value = nullptr;
};

/// The caller has checked the pointers. It may collect, and throws std::bad_alloc.
Cell* make_cell(const CellRequest& request);

/// The target of one of a cell's words, or null if that is cleared or dead.
void* read_cell(Word& slot) noexcept;

/// The same for an interned object, but it also returns null while a collector is undecided.
void* read_interned(Word& slot) noexcept;

/// Throws std::invalid_argument unless `object` is the start of an object of this thread's heap.
/// `role` names it in the message.
void require_managed(const void* object, const char* role);

/// The same, and it must be the start of an object that derives from WholeObject.
void require_whole(const void* object, const char* role);

} // namespace tenure::detail
