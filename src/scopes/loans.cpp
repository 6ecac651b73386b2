#include "scopes/loans.hpp"

#include "heap/heap_core.hpp"

namespace tenure::detail {
namespace {

// A scope's objects never move, so the colour of a word that points to one does not matter.
bool still_holds(const Word& word, Address target) {
    return target != 0 && load_slot(&word).good_target() == target;
}

bool is_held_by(const RootSlot& root, Address target) {
    return root.owners != 0 && still_holds(root.word, target);
}

/// Keeps only the bits of `mask`, unless the word has stopped holding `target`. A collector may be
/// changing its colour.
bool mask_if_holding(Word& word, Address target, Word mask) {
    for (;;) {
        const ColouredWord found = load_slot(&word);
        if (target == 0 || found.good_target() != target) {
            return false;
        }
        if (replace_slot(&word, found, ColouredWord{found.bits() & mask})) {
            return true;
        }
    }
}

} // namespace

Loans::Loans(const ScopeLevels& levels, HeapCore& core)
    : levels_{levels}, core_{core}, lender_{++core.sightings.lenders} {}

void Loans::add(Loan loan) {
    if (!checked_) {
        checked_ = core_.sightings.count();
    }
    levels_.innermost()->has_lent = true;
    loans_.push_back(loan);
}

void Loans::lend(RootSlot& root, Address target) {
    if (loans_.size() >= 2 * tidied_size_ + 64) {
        drop_ended_roots();
    }
    add({.root = &root, .key = target});
}

void Loans::lend(Cell& cell) {
    const auto in_scope = [&](const Word& word) {
        const Address target = load_slot(&word).good_target();
        return levels_.depth_of(target) != 0 ? target : 0;
    };
    const Loan loan{.cell = &cell,
                    .owner = load_slot(&cell.owner).good_target(),
                    .key = in_scope(cell.key),
                    .value = in_scope(cell.value)};
    const bool is_lent = loan.key != 0 || loan.value != 0;
    cell.lender = is_lent ? lender_ : 0;
    if (is_lent || in_scope(cell.owner) != 0) {
        add(loan);
    }
}

// A loop that makes and drops Roots would otherwise fill the list.
void Loans::drop_ended_roots() {
    Loan* const first = innermost_loans().data();
    Loan* const live_end = std::remove_if(first, loans_.end(), [](const Loan& loan) {
        return loan.root != nullptr && !is_held_by(*loan.root, loan.key);
    });
    const auto key = [](const Loan& loan) {
        return std::tuple{address_of(loan.root), address_of(loan.cell), loan.owner, loan.key,
                          loan.value};
    };
    std::ranges::sort(first, live_end, {}, key);
    const Loan* const end = std::unique(
        first, live_end, [&](const Loan& a, const Loan& b) { return key(a) == key(b); });
    loans_.truncate(static_cast<std::size_t>(end - loans_.begin()));
    tidied_size_ = loans_.size();
}

// The caller holds the lock. An object that was sighted before it escaped counts too: the reader
// may have taken others from it, which its escape then missed.
bool Loans::has_sighting(Object& object) {
    const Sightings& sightings = core_.sightings;
    const std::uint64_t since = std::exchange(*checked_, sightings.count());
    return !sightings.reaches_back_to(since) || sightings.any_since(since, [&](Address address) {
        const Object there = levels_.object_at(address);
        object = there.address() == address ? there : Object{};
        return levels_.has_taken(address);
    });
}

bool Loans::find_sighting(Object& object) {
    if (!checked_ || *checked_ == core_.sightings.count()) {
        return false;
    }
    const std::lock_guard lock{core_.sightings.lock};
    return has_sighting(object);
}

std::pair<Address, Route> Loans::kept_by(const Loan& loan) const {
    if (loan.root != nullptr) {
        return {is_held_by(*loan.root, loan.key) ? loan.key : 0, Route::root};
    }
    if (is_dying(loan.owner)) {
        return {};
    }
    if (loan.cell->kind == Cell::Kind::soft && still_holds(loan.cell->key, loan.key)) {
        return {loan.key, Route::soft_reference};
    }
    if (loan.cell->kind == Cell::Kind::entry && still_holds(loan.cell->value, loan.value) &&
        !is_dying(loan.key)) {
        return {loan.value, Route::weak_map};
    }
    return {};
}

void Loans::keep_targets(const Callback<void(Object, Route)>& keep) const {
    for (bool found = levels_.innermost() != nullptr; std::exchange(found, false);) {
        for (const Loan& loan : innermost_loans()) {
            if (const auto [target, route] = kept_by(loan); is_dying(target)) {
                keep(Object{target}, route);
                if (levels_.innermost() == nullptr) {
                    return;
                }
                found = true;
            }
        }
    }
}

void Loans::clear(const Loan& loan) const {
    Cell& cell = *loan.cell;
    const Address value = load_slot(&cell.value).good_target();
    // Once its key is cleared, another thread may drop the cell, and a third use it again.
    const bool is_entry = cell.kind == Cell::Kind::entry;
    const bool has_queue = cell.has_queue;
    if (!mask_if_holding(cell.key, loan.key, 0)) {
        return;
    }
    if (is_entry) {
        // A WeakMap's value refers to its key, so it is private and does not move. Any other may,
        // but is an ephemeron's, whose cell lasts while the loan pins its owner.
        if (levels_.depth_of(value) != 0) {
            mask_if_holding(cell.value, value, 0);
        } else {
            store_slot(&cell.value, {});
        }
        ++core_.outboxes.entry_clearings;
    } else if (has_queue) {
        cell.kind = Cell::Kind::due; // the next collection queues it
        CellPage::of(&cell).note_young();
    }
}

// Under the lock, so that a reader either reports its sighting first, or finds the word cleared.
bool Loans::clear_weak(Object& sighted) {
    const auto must_clear = [&](const Loan& loan) {
        return loan.cell != nullptr && is_dying(loan.key);
    };
    if (std::ranges::none_of(innermost_loans(), must_clear)) {
        return !find_sighting(sighted);
    }
    const std::lock_guard lock{core_.sightings.lock};
    if (has_sighting(sighted)) {
        return false;
    }
    for (const Loan& loan : innermost_loans()) {
        if (must_clear(loan)) {
            clear(loan);
        }
    }
    return true;
}

bool Loans::narrow(Loan& loan, Depth deepest) const {
    const auto stays = [&](Address object) {
        const Depth depth = levels_.depth_of(object);
        return depth != 0 && depth <= deepest;
    };
    if (loan.root != nullptr) {
        if (!stays(loan.key)) {
            mask_if_holding(loan.root->word, loan.key, ~colour::lent);
            loan.key = 0;
        }
        return is_held_by(*loan.root, loan.key);
    }
    loan.key = stays(loan.key) ? loan.key : 0;
    loan.value = stays(loan.value) ? loan.value : 0;
    // If the cell has been used again, a later loan may be for it.
    const auto lends = [&](const Word& word) { return stays(load_slot(&word).good_target()); };
    if (std::uint32_t own = lender_; !lends(loan.cell->key) && !lends(loan.cell->value)) {
        loan.cell->lender.compare_exchange_strong(own, 0);
    }
    return loan.key != 0 || loan.value != 0 || stays(loan.owner);
}

void Loans::end_innermost() {
    ScopeLevel& level = *levels_.innermost();
    std::size_t size = level.first_loan;
    for (Loan& loan : innermost_loans()) {
        if (loan.cell != nullptr && is_dying(loan.value)) {
            mask_if_holding(loan.cell->value, loan.value, 0);
        }
        if (loan.cell == nullptr || !is_dying(loan.owner)) {
            if (narrow(loan, static_cast<Depth>(level.depth - 1))) {
                loans_[size++] = loan;
            }
        } else if (level.kept.find(loan.owner) != nullptr) {
            // The cell lasts until a collector finds its owner dead, and outlasts an outer scope.
            mask_if_holding(loan.cell->key, loan.key, 0);
            mask_if_holding(loan.cell->value, loan.value, 0);
        } else if (loan.cell->is_in_use() && still_holds(loan.cell->owner, loan.owner)) {
            CellTable::drop(loan.cell); // no collector will ever see its owner
        }
    }
    loans_.truncate(size);
    tidied_size_ = std::min(tidied_size_, size);
    if (level.outer == nullptr) {
        checked_.reset();
    } else if (level.has_lent) {
        level.outer->has_lent = true;
    }
}

void Loans::forget_escaped() {
    for (Loan& loan : loans_) {
        narrow(loan, max_depth);
    }
}

void Loans::end_all() {
    for (Loan& loan : loans_) {
        narrow(loan, 0);
    }
    loans_.reset();
    tidied_size_ = 0;
    checked_.reset();
}

} // namespace tenure::detail
