// Scopes.
//
// A scope's objects are ordinary young ones, in its thread's own buffers. They are *private* for as
// long as only that thread can reach them, as in the thread-local heaps of Domani and others
// (2002). At the scope's end the thread uses the memory of those that are still private again, and
// no collector ever learns of them.
//
// Invariant "private": no object points to one of a deeper scope. So while a scope is open, each
// store sees its value. One that would break the invariant first lets that value *escape*, with all
// that it refers to: they get the depth of the holder, and stay where they are. What no barrier
// sees, the frames of the callers, is searched at the end. So are the Loans.
//
// Scopes use the same addresses again and again, so dead words in those frames often point to them.
// Such an address is *haunted*. A buffer is cut so as to leave it out.
//
// A collection pins the private objects, so their addresses go on telling their depths. When that
// would cost too much, or an escape could go unseen, the scopes are *handed over*: all their
// objects become ordinary at once, which takes no work but forgetting them.
#pragma once

#include "scopes/escape_table.hpp"
#include "scopes/loans.hpp"
#include "scopes/scope_destructors.hpp"

#include <tenure/scope.hpp>

namespace tenure::detail {

/// Keeps the invariant "private" for one thread. Unless noted, the caller is that thread, in a slow
/// path, with a scope open. Anything that lets objects escape may hand the scopes over.
class OpenScopes final : public ScopeHooks {
public:
    /// Whether the evidence of an escape is enough to end the program for.
    enum class Evidence { proof, suspicion };

    explicit OpenScopes(HeapThread& thread)
        : levels{thread}, loans{levels, thread.core}, thread_{thread} {}

    static OpenScopes& of(const HeapThread& thread) {
        return static_cast<OpenScopes&>(*thread.scopes);
    }

    /// Null unless the thread has a scope open.
    static OpenScopes* if_open(const HeapThread& thread) {
        return thread.is_in_scope() ? &of(thread) : nullptr;
    }

    /// None need be open. Returns false if ScopeLevels::add_level() must be called first.
    [[nodiscard]] bool try_open(Address frame, Escapes escapes);

    /// Ends the innermost, whose Stretches are empty.
    void close_innermost() {
        thread_.buffers.unhaunted_from =
            std::max(thread_.buffers.unhaunted_from, levels.innermost()->frame);
        levels.pop();
        if (levels.innermost() == nullptr) {
            thread_.watch = {};
            haunting_.clear();
        }
    }

    /// Before `slot` gets `value`, which may be null.
    void note_store(Slot slot, Address value) {
        if (const Depth depth = levels.depth_of(value); depth != 0) {
            check_store(slot, Object{value}, depth);
        }
    }

    /// Before a Root gets `object`. Returns whether that is a loan.
    [[nodiscard]] bool lends_to_root(Address object);

    /// Before the program can use a new cell.
    void note_cell(Cell& cell);

    /// For an object that was born old.
    void add_old(Object object);

    /// Lets `object`, if it is private, leave all scopes while the program goes on.
    void publish(Object object, Route route, Evidence evidence = Evidence::proof);

    /// Gives `object` and what it refers to the depth `to`, where theirs is greater.
    void escape(Object object, Depth to, Route route, Evidence evidence = Evidence::proof);

    /// `sighted` is the object that another thread has read, if that is the route.
    void hand_over(Route route, Object sighted = {});

    /// Whether `word` pointed to its object before that was made.
    [[nodiscard]] bool was_haunting(StackWord word) const {
        return std::ranges::find(haunting_, word) != haunting_.end();
    }

    /// The callers of the innermost scope.
    [[nodiscard]] CallerFrames callers(Address end = ~Address{0}) const;

    /// Counts the objects in `span` as escaped.
    void count_escapes(Span span, Route route);

    // As in ScopeHooks. pins() needs no open scope.
    void enter_buffer(BufferKind kind, Address start) override { levels.set_mark(kind, start); }
    [[nodiscard]] Address lowest_haunted(Span free, Address frames_end) const override;
    void leave_buffer(BufferKind kind, Span rest) override;
    void add_apart(BufferKind kind, Span piece) override;
    [[nodiscard]] std::size_t bytes() const override;
    void meet_collection() override;
    std::span<const Address> pins() override;
    void abandon() override;
    void note_pin(Address pointer) override;

    ScopeLevels levels;
    Loans loans;
    ScopeDestructors destructors;
    EscapeTable escapes;
    MappedVector<Span> dead_runs; ///< scratch memory for the end of a scope

private:
    void check_store(Slot slot, Object value, Depth depth);
    void remember_haunting(Span free);
    void forget_all(Route route, Object sighted);

    HeapThread& thread_;
    MappedVector<StackWord> haunting_; ///< the words that point to objects outside buffers
    MappedVector<Address> list_;       ///< of objects to trace, or to pin
};

} // namespace tenure::detail
