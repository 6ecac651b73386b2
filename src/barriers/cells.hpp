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

/// The target of one of a cell's words, or null if that is cleared or dead. It may wait, suspended,
/// for a concurrent marking to decide which, so the caller pins the cell's owner.
void* read_cell(Word& slot) noexcept;

/// The same for an interned object, which a collector that has found it dead may yet revive for a
/// finalizer. It waits for that decision too.
void* read_interned(Cell& cell) noexcept;

/// Calls `visit(Cell*)` for each of a few cells that it takes from `outbox`. Returns false if there
/// were none.
template <class Visit>
bool take_cells(CellOutbox& outbox, Visit visit) {
    std::array<Cell*, 64> room{};
    std::span<Cell*> taken;
    if (outbox.size() != 0) {
        const SlowPath path{"used a ReferenceQueue"};
        taken = outbox.take(room);
    }
    std::ranges::for_each(taken, visit);
    return !taken.empty();
}

/// Throws std::invalid_argument unless `object` is the start of an object of this thread's heap.
/// `role` names it in the message.
void require_managed(const void* object, const char* role);

/// The same, and it must be the start of an object that derives from WholeObject.
void require_whole(const void* object, const char* role);

} // namespace tenure::detail
