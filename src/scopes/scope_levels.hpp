#pragma once

#include "heap/heap_thread.hpp"
#include "scopes/caller_frames.hpp"
#include "scopes/stretches.hpp"

namespace tenure::detail {

/// One open scope, and the memory that it has taken. Its inner scopes' survivors are added to that.
struct ScopeLevel {
    [[nodiscard]] std::array<Stretches*, 3> parts() {
        return {&fresh[BufferKind::eden], &fresh[BufferKind::nursery], &kept};
    }

    /// From the lowest address of its Stretches to the highest.
    [[nodiscard]] Span bounds() {
        Span all;
        for (const Stretches* const part : parts()) {
            if (!part->empty()) {
                const Span own{part->all().front().span.start, part->all().back().span.end};
                all = all.empty()
                          ? own
                          : Span{std::min(all.start, own.start), std::max(all.end, own.end)};
            }
        }
        return all;
    }

    /// Whether it has only its newest objects, and has lent none.
    [[nodiscard]] bool is_plain() const {
        return !has_lent && fresh[BufferKind::eden].empty() && fresh[BufferKind::nursery].empty() &&
               kept.empty();
    }

    Address frame = 0; ///< its callers' frames start here
    Depth depth = 1;
    Depth strict_depth = 0; ///< of the innermost scope, up to this one, that refuses escapes
    bool has_lent = false;
    std::size_t first_loan = 0;
    std::uint64_t scanned_stamp = 0; ///< see ScannedMemory::stamp_if_empty()

    /// Taken since the last collection began. No collector reads it, so it can be used again.
    PerBuffer<Stretches> fresh;

    /// Objects that collectors know of: those from before that collection, and those that were born
    /// old. They are pinned, and only a collector frees them.
    Stretches kept;

    ScopeLevel* outer = nullptr;
    std::unique_ptr<ScopeLevel> inner; ///< stays when that scope ends, for the next
};

/// A thread's open scopes, and which of them each address belongs to.
///
/// The newest objects are in no Stretches: those from a buffer's *mark* to its top
/// belong to the innermost scope. A scope in which nothing else happens needs no more than that.
class ScopeLevels {
public:
    explicit ScopeLevels(HeapThread& thread) : thread_{thread} {}

    /// Null if none is open.
    [[nodiscard]] ScopeLevel* innermost() const { return innermost_; }
    [[nodiscard]] ScopeLevel& at(Depth depth) const;

    /// Returns null if add_level() must be called first.
    ScopeLevel* push() {
        ScopeLevel* const next = innermost_ == nullptr ? &outermost_ : innermost_->inner.get();
        if (next != nullptr) [[likely]] {
            innermost_ == nullptr ? mark_tops() : record_newest();
            innermost_ = next;
        }
        return next;
    }

    /// push() for when none is open.
    ScopeLevel& push_outermost() {
        mark_tops();
        return *(innermost_ = &outermost_);
    }

    /// Throws std::bad_alloc.
    void add_level();

    /// Its Stretches are empty.
    void pop() { innermost_ = innermost_->outer; }

    [[nodiscard]] Span newest(BufferKind kind) const {
        return {marks_[kind], marks_[kind] == 0 ? 0 : thread_.buffers.top_of(kind)};
    }

    void set_mark(BufferKind kind, Address mark) {
        marks_[kind] = mark;
        thread_.watch.private_start = marks_[BufferKind::eden];
    }

    /// Moves the newest objects into the innermost scope's Stretches.
    void record_newest();
    void record_until(BufferKind kind, Address top);

    /// 0 if it is in no open scope.
    [[nodiscard]] Depth depth_of(Address address) const {
        if (is_newest(address)) {
            return innermost_->depth;
        }
        const Found found = find(address);
        const Depth depth =
            found.part == nullptr ? 0 : found.part->depth_at(*found.stretch, address);
        return depth == unused_depth ? 0 : depth;
    }

    /// Whether it is in memory that an open scope has taken, even if its object has escaped since.
    [[nodiscard]] bool has_taken(Address address) const {
        return is_newest(address) || find(address).part != nullptr;
    }

    /// The object with a byte at `address`, if it belongs to an open scope.
    [[nodiscard]] Object object_at(Address address) const;

    /// The object is not among the newest.
    void relabel(Object object, Depth depth) const;

    /// Calls `visit(ScopeLevel&)` for each, innermost first.
    template <class Visit>
    void for_each(Visit visit) const {
        for (ScopeLevel* level = innermost_; level != nullptr; level = level->outer) {
            visit(*level);
        }
    }

private:
    struct Found {
        Stretches* part = nullptr;
        Stretches::Stretch* stretch = nullptr;
    };

    [[nodiscard]] bool is_newest(Address address) const {
        return newest(BufferKind::eden).contains(address) ||
               newest(BufferKind::nursery).contains(address);
    }

    void mark_tops() {
        for (const BufferKind kind : buffer_kinds) {
            set_mark(kind, thread_.buffers.top_of(kind));
        }
    }

    [[nodiscard]] Found find(Address address) const;

    HeapThread& thread_;
    ScopeLevel* innermost_ = nullptr;
    PerBuffer<Address> marks_; ///< 0 while there is no such buffer
    ScopeLevel outermost_;
};

/// Calls `visit(Object)` for each in `span`, which objects and fillers tile.
template <class Visit>
void for_each_object_in(Span span, Visit visit) {
    while (span.start < span.end) {
        const Object object = Object::starting_at(span.start);
        span.start += chunk_bytes(span.start);
        if (!object.header().is_filler()) {
            visit(object);
        }
    }
}

} // namespace tenure::detail
