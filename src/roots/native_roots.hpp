#pragma once

#include "native/scanned_memory.hpp"
#include "os/lanes.hpp"
#include "os/modules.hpp"
#include "roots/conservative.hpp"
#include "roots/native_pages.hpp"
#include "threads/threads.hpp"

namespace tenure::detail {

/// The words of scanned native memory that point into one heap. Collectors treat them as stack
/// words. In a program that uses no such memory, each member only tests a flag.
///
/// Every pause reads the exceptions, the thread-local variables and the small stretches of globals
/// whole. Of the rest, it reads what NativePages finds due.
class NativeRoots {
public:
    struct Found {
        Address at;
        Address target;
    };

    explicit NativeRoots(const Regions& regions)
        : regions_{regions}, heap_{regions.span().start, regions.span().end + 1} {}

    /// Stops all threads, for a pause in which the rest may be called.
    void stop(Threads& threads);

    /// Adds at least the words that point to young or humongous objects.
    void add_young(StackWords& stacks, WorkerPool& workers);
    /// After that, adds the others. Returns false if there were none, or they are there already.
    bool add_old(StackWords& stacks, WorkerPool& workers);

    /// A full pause turns a region that holds only pinned objects into eden, even if it was old.
    void note_compaction() {
        block_pages_.make_holding_due();
        global_pages_.make_holding_due();
    }

    /// Reads all of it afresh. Neighbours come together.
    void for_each_word(const Callback<void(Found)>& visit) const;
    [[nodiscard]] std::span<const os::Segment> segments() const { return segments_; }

private:
    void read_small_parts(ScannedMemory& memory);
    [[nodiscard]] bool is_back_pointer(Found found) const;
    /// Adds to `found_` what it reads.
    [[nodiscard]] NativePages::Content read_page(Span page, bool adds_old);
    bool move_found_to(StackWords& stacks);

    const Regions& regions_;
    const Span heap_;                 ///< includes the address just past the last object
    ScannedMemory* memory_ = nullptr; ///< as of this pause
    bool has_added_old_ = false;
    MappedVector<os::Segment> segments_;
    MappedVector<Found> in_small_parts_;
    MappedVector<Span> stretches_;
    NativePages block_pages_;
    NativePages global_pages_;
    Lanes<MappedVector<Address>> found_;
};

} // namespace tenure::detail
