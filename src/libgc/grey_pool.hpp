#pragma once

#include "os/mapped_vector.hpp"
#include "os/relaxed.hpp"

#include <mutex>

namespace tenure::detail::libgc {

/// A piece of marking that is still to be done, in one word.
class Grey {
public:
    static constexpr std::size_t most_words = 4096;

    Grey() = default;
    static Grey words(Address start, std::size_t count) { return Grey{start | count << 48}; }
    /// An object whose kind must be asked where its pointers are.
    static Grey described(Address object) { return words(object, described_count); }
    /// Written memory inside one block, whose marked objects are to be read again.
    static Grey written(Span pages) { return words(pages.start | 1, pages.size() / word_bytes); }

    [[nodiscard]] Address start() const { return bits_ << 16 >> 17 << 1; }
    [[nodiscard]] std::size_t count() const { return bits_ >> 48; }
    [[nodiscard]] Span extent() const { return {start(), start() + count() * word_bytes}; }
    [[nodiscard]] bool is_described() const { return count() == described_count; }
    [[nodiscard]] bool is_written() const { return (bits_ & 1) != 0; }

private:
    static constexpr std::size_t described_count = 0xFFFF;

    explicit Grey(std::uint64_t bits) : bits_{bits} {}

    std::uint64_t bits_;
};

using GreyStack = MappedVector<Grey>;

/// The work that no marker holds. Unlike WorkQueues it outlasts a task, so a thread of the program
/// can join the marking for a moment, and hand back what it has not done.
///
/// Its lock is never held by a stopped thread: the program's threads come here only with the
/// heap's lock.
class GreyPool {
public:
    /// Moves all of `stack` here.
    void put(GreyStack& stack);

    /// Fills an empty stack. If that returns true, the caller holds work until it calls finish().
    bool take(GreyStack& stack);
    void finish(GreyStack& left_over);

    /// Whether there is no work here, and none that a marker holds.
    [[nodiscard]] bool is_drained() const { return outstanding_ == 0; }

    void share_if_wanted(GreyStack& stack) {
        if (load_relaxed(is_wanted_) && stack.size() > 1) [[unlikely]] {
            share(stack);
        }
    }

    /// No marker is running.
    void clear();

private:
    void share(GreyStack& stack);
    void count();

    std::mutex lock_;
    GreyStack entries_;
    std::size_t holders_ = 0;
    std::atomic<bool> has_entries_{false};
    std::atomic<std::size_t> outstanding_{0};
    alignas(cache_line_bytes) bool is_wanted_ = false; ///< only a hint, so relaxed
};

} // namespace tenure::detail::libgc
