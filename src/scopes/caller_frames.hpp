#pragma once

#include "object/raw_word.hpp"
#include "os/valgrind.hpp"
#include "threads/mutator.hpp"
#include "threads/stack_reader.hpp"

namespace tenure::detail {

/// A word of a stack, and where it is.
struct StackWord {
    Address at = 0;
    Address word = 0;

    bool operator==(const StackWord&) const = default;
};

/// Where a scope's function may have left a pointer, besides the frames of its callers.
struct ScopeOutcome {
    Span result;
    Span exception;
};

/// The frames of the functions that have called a scope. A plain pointer gets there with no
/// barrier.
class CallerFrames {
public:
    /// Before the calling thread makes any. It may take the loader's lock.
    static void prepare(const Mutator& thread) {
        if (own_end == 0 && !thread.is_on_fiber()) [[unlikely]] {
            find_own_end();
        }
    }

    /// Those from `frame` up.
    CallerFrames(const Mutator& thread, Span heap, Address frame)
        : frames_{frame,
                  thread.is_on_fiber() ? align_down(thread.stack().end, word_bytes) : own_end},
          heap_{heap.start, heap.end + 1}, is_on_fiber_{thread.is_on_fiber()} {}

    [[nodiscard]] Span span() const { return frames_; }

    /// If false, no word points into `area` or just past it. It is much faster than reading them.
    [[nodiscard]] bool may_point_into(Span area) const;

    /// Calls `visit(StackWord, Address byte, bool is_whole)` for each way in which a word of these
    /// frames may point into the heap. `byte` is in the object, if there is one; `is_whole` is
    /// false for half a word. Returns whether live frames may lie beneath a stack in a local array.
    template <class Visit>
    bool for_each_pointer(const Visit& visit) const {
        const valgrind::Muted muted;
        const auto read = reading(visit);
        return StackReader{heap_, is_on_fiber_, read}.read(frames_, own_fake_stack());
    }

    /// The same for other memory.
    template <class Visit>
    void for_each_pointer_in(Span memory, const Visit& visit) const {
        const valgrind::Muted muted;
        const auto read = reading(visit);
        StackReader{heap_, is_on_fiber_, read}.read_plain(
            {memory.start, align_up(memory.end, word_bytes)});
    }

private:
    template <class Visit>
    auto reading(const Visit& visit) const {
        return [this, &visit](Address at, Address word) {
            valgrind::make_defined({address_of(&word), address_of(&word + 1)});
            for_each_reading(word, heap_, [&](Address target) {
                // The byte before a pointer is in its object, even if it points just past the end.
                visit(StackWord{at, word}, target - 1,
                      target == word || target == word >> colour_bits);
            });
        };
    }

    static void find_own_end();

    static constinit inline thread_local Address own_end
        __attribute__((tls_model("initial-exec"))) = 0;

    const Span frames_;
    const Span heap_;
    const bool is_on_fiber_;
};

} // namespace tenure::detail
