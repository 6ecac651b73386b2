#pragma once

#include "scopes/open_scopes.hpp"

namespace tenure::detail {

/// The steps that end a thread's innermost scope. The thread is in a slow path.
class ScopeEnd {
public:
    ScopeEnd(HeapThread& thread, const ScopeOutcome& outcome)
        : thread_{thread}, scopes_{OpenScopes::of(thread)}, level_{*scopes_.levels.innermost()},
          outcome_{outcome} {}

    /// Whether the scope that was opened at `frame` is still open. If so it is the innermost.
    static bool is_due(HeapThread& thread, Address frame);

    /// Ends it, if try_rewind() succeeds.
    [[nodiscard]] bool try_quickly() const;

    /// Lets the reachable objects escape, and clears weak references to the others. Returns false
    /// if the scope was handed over.
    [[nodiscard]] bool find_survivors() const;

    void list_destructors(ScopeDestructors& list) const;

    /// Ends it, once no dying object owes a destructor.
    void free_the_dying() const;

private:
    [[nodiscard]] bool is_open() const { return thread_.is_in_scope(); }
    [[nodiscard]] Depth outer_depth() const { return static_cast<Depth>(level_.depth - 1); }
    void keep_pointed_to() const;
    void leave_kept_objects() const;
    void recycle(BufferKind kind) const;

    HeapThread& thread_;
    OpenScopes& scopes_;
    ScopeLevel& level_;
    const ScopeOutcome& outcome_;
};

} // namespace tenure::detail
