#pragma once

#include "heap/sightings.hpp"
#include "scopes/route.hpp"
#include "scopes/scope_levels.hpp"

#include <tenure/root.hpp>

namespace tenure::detail {

/// The Roots and cells that point to objects of a thread's scopes.
///
/// Such a pointer is no escape yet: most Roots end before the scope does, and a weak reference is
/// cleared. So it is only *lent*, and judged when the scope ends. Another thread that reads it
/// meanwhile takes a slow path, and reports a sighting. From then on that thread may do anything
/// with the scope's objects, unseen, so none of them can be freed.
class Loans {
public:
    Loans(const ScopeLevels& levels, HeapCore& core);

    [[nodiscard]] bool is_lender_of(const Cell& cell) const { return cell.lender == lender_; }

    /// For the innermost scope, as it begins.
    void begin(ScopeLevel& level) {
        level.first_loan = loans_.size();
        level.has_lent = false;
    }

    // Before another thread can read the pointer.
    void lend(RootSlot& root, Address target);
    void lend(Cell& cell);

    /// Whether another thread may have read an object of the open scopes. `object` becomes that, if
    /// it is known and has not escaped since.
    [[nodiscard]] bool find_sighting(Object& object);

    /// Calls `visit(Address)` for the owners of the cells, which are pinned so that no collector
    /// frees a cell that is listed here.
    template <class Visit>
    void for_each_owner(Visit visit) const {
        for (const Loan& loan : loans_) {
            if (loan.owner != 0) {
                visit(loan.owner);
            }
        }
    }

    // For the end of the innermost scope, in this order. Its objects that are not known to survive
    // are *dying*.

    /// Calls `keep(Object, Route)` for the dying objects that a loan keeps alive, until there is
    /// none or no scope is open.
    void keep_targets(const Callback<void(Object, Route)>& keep) const;

    /// Clears the weak references to dying objects. After a sighting, it returns false instead.
    [[nodiscard]] bool clear_weak(Object& sighted);

    /// Once the destructors have run: forgets all that concerns no outer scope.
    void end_innermost();

    /// Forgets the objects that have escaped, before a collector may move them.
    void forget_escaped();

    /// For when all objects have escaped.
    void end_all();

private:
    /// A target is 0 unless it belongs to a scope. The word that held it may have changed since,
    /// and a Root's slot or an entry's cell may have been used again.
    struct Loan {
        RootSlot* root = nullptr;
        Cell* cell = nullptr;
        Address owner = 0; ///< the cell's, in a scope or not
        Address key = 0;   ///< or the Root's target
        Address value = 0;
    };

    [[nodiscard]] std::span<Loan> innermost_loans() const {
        return std::span<Loan>{loans_}.subspan(levels_.innermost()->first_loan);
    }
    [[nodiscard]] bool is_dying(Address object) const {
        return levels_.depth_of(object) == levels_.innermost()->depth;
    }
    [[nodiscard]] std::pair<Address, Route> kept_by(const Loan& loan) const;
    [[nodiscard]] bool has_sighting(Object& object);

    void add(Loan loan);
    void drop_ended_roots();
    void clear(const Loan& loan) const;

    /// Forgets each target that is no longer in a scope up to `deepest`. Returns whether anything
    /// is left to do for the loan.
    bool narrow(Loan& loan, Depth deepest) const;

    const ScopeLevels& levels_;
    HeapCore& core_;
    const std::uint32_t lender_; ///< names this thread in a cell
    MappedVector<Loan> loans_;
    std::size_t tidied_size_ = 0;

    /// The count of sightings that were checked, if anything has been lent since the outermost
    /// scope began.
    std::optional<std::uint64_t> checked_;
};

} // namespace tenure::detail
