#pragma once

#include "native/short_lock.hpp"
#include "os/write_tracker.hpp"

namespace tenure::detail {

/// The writes to one large stretch of scanned memory. The kernel keeps one record of them for the
/// process, so this passes each on to every heap that reads the memory. No member calls malloc.
class WrittenPages {
public:
    /// The unit of the bitmaps, whatever the system's page size.
    static constexpr std::size_t page_bytes = 4 * kib;

    /// One heap's bitmap of the pages that it has to read. Bits are set atomically.
    struct Reader {
        std::uint64_t* due = nullptr;
        Reader* next = nullptr;
        unsigned pauses = 0;
    };

    /// Once, before the first reader.
    void cover(Span memory) { memory_ = memory; }
    [[nodiscard]] Span memory() const { return memory_; }

    void add(Reader& reader);
    void remove(Reader& reader);

    /// Makes due at least those of `pages` that have been written since they were last asked about
    /// for `reader`. Where the kernel cannot tell, that is all of them.
    void update(Reader& reader, Span pages);

    void set_due(Reader& reader, Span pages) const;

    /// In a forked child, whose writes its parent's tracker does not see.
    void note_fork();

    /// Taken only by threads that no stop signal holds.
    ShortLock lock;

private:
    bool try_update(Reader& reader, Span pages);

    Span memory_;
    Reader* readers_ = nullptr;
    os::WriteTracker tracker_;
    enum class State { off, tracking, refused } state_ = State::off;
};

} // namespace tenure::detail
