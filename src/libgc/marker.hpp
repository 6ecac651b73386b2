#pragma once

#include "libgc/arena.hpp"
#include "libgc/grey_pool.hpp"
#include "libgc/procedure_calls.hpp"
#include "tracing/interrupt.hpp"

namespace tenure::detail::libgc {

/// The bytes of the objects that have been marked.
struct MarkedBytes {
    [[nodiscard]] std::size_t total() const { return scanned + pointer_free; }
    std::size_t scanned = 0;
    std::size_t pointer_free = 0;
};

/// Where in an object a word must point to keep it alive.
enum class Reach {
    anywhere,    ///< as from a stack
    as_heap_word ///< anywhere too, unless the program has turned interior pointers off
};

/// One thread's part in a marking. It reads words that the program may be writing meanwhile.
class alignas(cache_line_bytes) Marker {
public:
    Marker(const ArenaView& arena, GreyPool& pool, ProcedureCalls& procedures)
        : arena_{arena}, pool_{pool}, procedures_{procedures} {}

    // These mark what they find, and keep it on this marker's stack for later.
    void shade(Address word, Reach reach);
    void shade_words(Span memory, Reach reach);
    /// What `object` points to, but not the object.
    void shade_contents(const Place& object);
    /// The threads are stopped.
    void call_procedure(ProcedureCalls::Call call);

    /// Marks an object, and leaves its contents alone.
    void blacken(const Place& object);

    /// Moves this marker's stack to the pool.
    void hand_over() { pool_.put(stack_); }

    /// Marks until no marker has any work left, which returns true, or until it is interrupted.
    /// Either way its stack is empty then.
    bool work(const Interrupt& interrupt);

    /// Whether the rest of a call still describes a marked object.
    [[nodiscard]] bool still_applies(ProcedureCalls::Call call) const;

    MarkedBytes take_marked_bytes() { return std::exchange(marked_, {}); }
    void release_stack() { stack_.reset(); }

private:
    template <bool Anywhere>
    void visit(Address word);
    template <bool Anywhere>
    void scan(Address start, Address end);
    template <bool Anywhere>
    bool drain(const Interrupt& interrupt);

    /// Only `part` of the object needs reading.
    void scan_object(const Place& object, Span part);
    void scan_array(const Place& object, Span part);
    void scan_as(Descriptor descriptor, Span memory);
    void rescan(Span pages);
    void rescan_words(Span memory);

    const ArenaView arena_; ///< a copy, which saves a load for each word
    GreyStack stack_;
    MarkedBytes marked_;
    GreyPool& pool_;
    ProcedureCalls& procedures_;
};

} // namespace tenure::detail::libgc
