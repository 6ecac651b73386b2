#pragma once

#include "object/raw_word.hpp"
#include "os/callback.hpp"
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
    bool result_is_data = false; ///< by its type, though its padding may hold anything
};

/// The frames of the functions that have called a scope. A plain pointer gets there with no
/// barrier.
class CallerFrames {
public:
    /// Before the calling thread makes any. It may take the loader's lock.
    static void prepare(const Mutator& thread) {
        if (own_frames_end == 0 && !thread.is_on_fiber()) [[unlikely]] {
            find_own_end();
        }
    }

    /// Those from `frame` up, or only to `end`.
    CallerFrames(const Mutator& thread, Span heap, Address frame, Address end = ~Address{0})
        : frames_{frame,
                  std::min(end, thread.is_on_fiber() ? align_down(thread.stack().end, word_bytes)
                                                     : own_frames_end)},
          heap_{heap.start, heap.end + 1}, is_on_fiber_{thread.is_on_fiber()} {}

    [[nodiscard]] Span span() const { return frames_; }

    /// If false, no word points into `area` or just past it. It is much faster than reading them.
    [[nodiscard]] bool may_point_into(Span area) const;

    /// Calls `visit(StackWord, Address byte, bool is_whole)` for each way in which a word of these
    /// frames points into `area`, and for some that point elsewhere in the heap. `byte` is in the
    /// object, if there is one; `is_whole` is false for half a word. Returns whether live frames
    /// may lie beneath a stack in a local array.
    template <class Visit>
    bool for_each_pointer_into(Span area, const Visit& visit) const {
        const valgrind::Muted muted;
        const auto read = reading(visit);
        const StackReader reader{heap_, is_on_fiber_, read};
        return !for_each_suspect_piece(area, [&](Span piece) { reader.read_plain(piece); }) &&
               reader.read(frames_, own_fake_stack());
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
            for_each_reading(word, heap_, [&](Address target) {
                std::array found{word, target};
                valgrind::make_defined({address_of(found.data()), address_of(&found + 1)});
                // The byte before a pointer is in its object, even if it points just past the end.
                visit(StackWord{at, found[0]}, found[1] - 1,
                      found[1] == found[0] || found[1] == found[0] >> colour_bits);
            });
        };
    }

    static void find_own_end();
    [[nodiscard]] bool can_filter_for(Span area) const;

    /// Returns false, and does nothing, unless the other pieces of the frames can be left out.
    [[nodiscard]] bool for_each_suspect_piece(Span area, const Callback<void(Span)>& visit) const;

    const Span frames_;
    const Span heap_;
    const bool is_on_fiber_;
};

} // namespace tenure::detail
