#pragma once

#include "heap/heap_thread.hpp"
#include "scopes/caller_frames.hpp"

namespace tenure::detail {

/// The memory of a real-time thread, and its scopes, for that thread alone.
///
/// To a collector the *arena* is an array of bytes that cannot move, and the thread is suspended.
/// Its scopes refuse escapes, so they take the arena as a stack, and an object's address tells its
/// scope. The thread's masks stay tripped: it allocates inline, but each barrier takes its slow
/// path.
class RealTimeMemory {
public:
    /// It lives in the frame that runs the scope.
    struct Scope {
        Address frame = 0;
        Address base = 0;  ///< a filler with the earlier words, if any, lies from here to `start`
        Address start = 0; ///< of its objects
        bool has_destructors = false;
        Scope* outer = nullptr;
    };

    RealTimeMemory(HeapThread& thread, Span arena);
    ~RealTimeMemory();
    RealTimeMemory(const RealTimeMemory&) = delete;
    RealTimeMemory& operator=(const RealTimeMemory&) = delete;

    /// Throws OutOfMemory.
    void open(Scope& scope, Address frame);
    void close(const ScopeOutcome& outcome);

    /// Zeroed, as from allocate_slow(). Throws OutOfMemory.
    void* allocate(TypeHandle& type, std::size_t length);

    /// Whether it is in an object of an open scope.
    [[nodiscard]] bool is_scoped(Address address) const {
        return Span{arena_.start, thread_block.top}.contains(address);
    }
    [[nodiscard]] bool is_immortal(Address address) const {
        return !arena_.contains(address) &&
               immortals_.contains(address); // or the table would fault
    }
    [[nodiscard]] bool is_ordinary(Address address) const {
        return heap_.contains(address) && !is_scoped(address) && !is_immortal(address);
    }

    /// The scoped or immortal object with a byte at `address`, if any.
    [[nodiscard]] Object object_at(Address address) const;

    /// Ends the program if the word at `holder` would outlast the scoped object at `byte`.
    void check_lifetime(Address holder, Address byte) const;

private:
    [[nodiscard]] const Scope& scope_of(Address address) const;
    [[nodiscard]] CallerFrames frames_above(const Scope& scope) const;
    Address bump(std::size_t bytes);
    void remember_earlier_words(const Scope& scope);
    void check_escapes(const ScopeOutcome& outcome) const;

    HeapThread& thread_;
    const ImmortalWords& immortals_;
    const Span heap_;
    const Span arena_;
    Scope* innermost_ = nullptr;
};

} // namespace tenure::detail
