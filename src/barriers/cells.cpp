#include "barriers/cells.hpp"

#include "barriers/object_start.hpp"
#include "scopes/open_scopes.hpp"
#include "threads/attachments.hpp"

#include <tenure/detail/stack_pin.hpp>
#include <tenure/errors.hpp>

#include <stdexcept>

namespace tenure::detail {
namespace {

constexpr const char* using_a_cell = "used a reference object, WeakMap or finalizer";

Address target_in_cell(HeapThread& thread, Word& slot, ColouredWord word) {
    return word.is_cleared() ? 0 : thread.core.barriers().read_cell(thread, &slot, word);
}

/// For a cell that a scope has lent, before it is read. If that is another thread's, it gets to
/// know: see Loans.
void report_if_foreign(HeapThread& thread, Cell& cell) {
    if (thread.scopes != nullptr && OpenScopes::of(thread).loans.is_lender_of(cell)) {
        return;
    }
    thread.poll(); // so that no fork finds the lock taken
    const auto target = [](const Word& word) { return load_slot(&word).good_target(); };
    const std::lock_guard lock{thread.core.sightings.lock};
    for (const Address object : {target(cell.key), target(cell.value)}) {
        if (object != 0) {
            thread.core.sightings.add(object);
        }
    }
    cell.lender = 0;
}

Address try_read(Word* slot) {
    const SlowPath path{using_a_cell};
    if (Cell& cell = Cell::around(slot); cell.lender != 0) [[unlikely]] {
        report_if_foreign(path.thread, cell);
    }
    return target_in_cell(path.thread, *slot, path.read(slot));
}

// An interned object keeps its cell until after finalization, so that no second one appears for a
// text while a finalizer can still bring the first one back. So a target that is dead but not yet
// cleared reads as `undecided`.
Address try_read_interned(Word* slot) {
    const SlowPath path{using_a_cell};
    const ColouredWord word = path.read(slot);
    const Address target =
        path.thread.core.traces_of_the_dead != 0 ? 0 : target_in_cell(path.thread, *slot, word);
    return target == 0 && !word.is_cleared() ? Barriers::undecided : target;
}

void wait_suspended(os::Backoff* backoff) {
    const Suspension suspension;
    backoff->wait();
}

/// Repeats `Read` until it gives a verdict. In between, the collector answers for this thread.
template <auto Read>
void* await_verdict(Word* slot) {
    Address target = enter_slow_path<Read>(slot);
    if (target == Barriers::undecided) [[unlikely]] {
        const Instant start = Clock::now();
        for (os::Backoff backoff; target == Barriers::undecided;
             target = enter_slow_path<Read>(slot)) {
            os::call_on_clean_stack<wait_suspended>(&backoff);
        }
        const StackPin pin{pointer_to(target)};
        running_thread(using_a_cell)
            .core.recorder.count_delay(Activity::reference_wait, Clock::now() - start);
    }
    return pointer_to(target);
}

void collect_for_cells(HeapCore* core) {
    const Suspension suspension;
    core->collect(Scope::young, Cause::many_references);
}

Cell* add_cell(const CellRequest* request) {
    const SlowPath path{using_a_cell};
    HeapThread& thread = path.thread;
    thread.poll();
    const auto word = [&](const void* target) {
        return target == nullptr ? ColouredWord{}
                                 : ColouredWord{address_of(target), thread.masks.good};
    };
    Cell* const cell = thread.core.cells.add(
        thread.cells, {request->kind, request->has_queue, request->extra, word(request->owner),
                       word(request->key), word(request->value)});
    if (OpenScopes* const scopes = OpenScopes::if_open(thread);
        scopes != nullptr && cell != nullptr) {
        scopes->note_cell(*cell);
    }
    return cell;
}

} // namespace

void require_managed(const void* object, const char* role) {
    const Regions& regions = running_thread(using_a_cell).core.memory.regions;
    if (!regions.span().contains(address_of(object))) {
        throw std::invalid_argument{
            std::string{"tenure: "} + role +
            " must be an object that make() returned, in the heap that this thread is attached to"};
    }
    require_start(object, role);
}

void require_whole(const void* object, const char* role) {
    require_managed(object, role);
    const std::uint32_t type = Object{address_of(object)}.header().type();
    if (type <= blank_type || type >= type_count() || layouts[type].info == nullptr ||
        !layouts[type].info->is_whole_object) {
        throw std::invalid_argument{std::string{"tenure: "} + role +
                                    " must be at the start of its object: not a member or a second "
                                    "base, and in no type with virtual functions"};
    }
}

Cell* make_cell(const CellRequest& request) {
    HeapCore& core = running_thread(using_a_cell).core;
    const StackPin pins[] = {StackPin{request.owner}, StackPin{request.key},
                             StackPin{request.value}};
    // Cells take memory, and time in the next pause, that the size of eden does not account for.
    constexpr std::size_t most_new_cells = 256 * kib;
    if (core.cells.new_count() >= most_new_cells &&
        core.cells.reset_new_count() >= most_new_cells) {
        os::call_on_clean_stack<collect_for_cells>(&core);
    }
    Cell* const cell = enter_slow_path<add_cell>(&request);
    if (cell == nullptr) {
        throw OutOfMemory{"the system refused memory for the table of weak references"};
    }
    return cell;
}

void* read_cell(Word& slot) noexcept { return await_verdict<try_read>(&slot); }

void* read_interned(Cell& cell) noexcept { return await_verdict<try_read_interned>(&cell.key); }

Cell* make_entry_cell(const void* owner, const void* key, const void* value) {
    require_whole(owner, "a WeakMap");
    require_managed(key, "a WeakMap's key");
    return make_cell({.kind = Cell::Kind::entry, .owner = owner, .key = key, .value = value});
}

void* read_entry_cell(Cell* cell) noexcept { return read_cell(cell->value); }

bool is_cleared(const Cell* cell) noexcept { return load_slot(&cell->key).is_cleared(); }

void drop_cell(Cell* cell) noexcept { CellTable::drop(cell); }

std::uint64_t entry_clearings() noexcept {
    return running_thread(using_a_cell).core.outboxes.entry_clearings;
}

} // namespace tenure::detail
