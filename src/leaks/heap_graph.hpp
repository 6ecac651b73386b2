#pragma once

#include "heap/heap_core.hpp"
#include "leaks/root_names.hpp"
#include "os/callback.hpp"
#include "roots/conservative.hpp"

#include <tenure/leaks.hpp>

namespace tenure::detail {

/// Something outside the heap that keeps objects alive.
struct RootHolder {
    RootPath::Start kind = RootPath::Start::root;
    pid_t thread = 0;
    std::size_t copies = 0;
    std::string_view name; ///< a Root's, a block's or a global's
    std::span<const Object> objects;
    bool is_one_of_many = false; ///< of the blocks, too many to name each in a dump
};

/// A heap that stands still, seen as objects and edges. Nothing here writes to it or calls malloc.
class HeapGraph {
public:
    /// An object that a cell depends on: its owner, or the key of an entry.
    struct CellEnd {
        Object object;
        const Cell* cell;
    };

    /// Calls `action` in a pause in which a HeapGraph may be made.
    static void stop_for(HeapCore& core, const Callback<void()>& action);

    explicit HeapGraph(HeapCore& core);

    /// The addresses that objects may have.
    [[nodiscard]] Span span() const { return span_; }

    /// Where the word of a Ref, a Root or a cell leads, if anywhere.
    [[nodiscard]] Object target(ColouredWord word) const;

    /// The object that `address` points into, if any.
    [[nodiscard]] Object object_at(Address address) const;

    /// The cells of references and of WeakMap entries.
    [[nodiscard]] std::span<const CellEnd> cell_ends() const { return cell_ends_; }
    [[nodiscard]] std::span<const CellEnd> cell_ends(Object object) const;

    /// Calls `visit(const RootHolder&)` for each that holds something, always in the same order.
    template <class Visit>
    void for_each_holder(Visit&& visit) const {
        core_.roots->for_each([&](const Word* word) {
            const auto* const slot = reinterpret_cast<const RootSlot*>(word);
            if (const Object object = target(load_slot(word))) {
                visit(RootHolder{
                    RootPath::Start::root, 0, slot->owners, names_.of(slot), {&object, 1}});
            }
        });
        for (const Group& group : groups_) {
            constexpr std::ptrdiff_t most_named = 10'000;
            visit(RootHolder{group.kind,
                             group.thread,
                             0,
                             {native_names_.begin() + group.name.start, group.name.size()},
                             {&held_[group.first], group.count},
                             group.kind == RootPath::Start::native_block &&
                                 &group - groups_.begin() >= most_named});
        }
    }

private:
    /// A stack or a queue, and its stretch of `held_`.
    struct Group {
        RootPath::Start kind;
        pid_t thread;
        std::size_t first;
        std::size_t count;
        Span name{}; ///< in `native_names_`
    };

    void resolve(std::span<const Address> words, ObjectList& objects) const;
    void hold_from_native_memory();
    void hold(Object object);
    void hold_cells(Cell::Kind kind, Word Cell::*strong);
    void end_group(RootPath::Start kind, pid_t thread = 0);

    HeapCore& core_;
    const Span span_;
    const RootNames names_;
    MappedVector<CellEnd> cell_ends_; ///< ordered by object
    MappedVector<Group> groups_;
    MappedVector<char> native_names_;
    ObjectList held_;
    std::size_t grouped_ = 0;
};

} // namespace tenure::detail
