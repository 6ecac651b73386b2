#pragma once

#include "native/written_pages.hpp"
#include "os/mapped_vector.hpp"
#include "threads/worker_pool.hpp"

namespace tenure::detail {

/// What one heap remembers of the pages of a large stretch of scanned memory, so that a pause need
/// not read them all. A page is *due* if it has been written since it was read, or pointed to a
/// young object then. It *holds* if it pointed to any object.
class NativePages {
public:
    enum class Content { nothing, old_only, young };
    /// Reads one page. Several workers call it at once.
    using Read = Callback<Content(Span page)>;

    NativePages() = default;
    ~NativePages();
    NativePages(const NativePages&) = delete;
    NativePages& operator=(const NativePages&) = delete;

    // In a pause. Only the `stretches`, of which there is one at least, are in use.
    void read_due(WrittenPages& writes, std::span<const Span> stretches, WorkerPool& workers,
                  const Read& read);
    void read_holding(WorkerPool& workers, const Read& read);
    void make_holding_due();

private:
    /// Calls `visit(word)` for each word of `bitmap` that is not 0.
    void for_each_word(const std::uint64_t* bitmap, WorkerPool& workers,
                       const Callback<void(std::size_t)>& visit);
    [[nodiscard]] Span page_at(std::size_t word, std::uint64_t bits) const;

    WrittenPages* writes_ = nullptr;
    Span bitmaps_;
    WrittenPages::Reader reader_;
    std::uint64_t* holds_ = nullptr;
    std::size_t words_in_use_ = 0;
    MappedVector<std::size_t> busy_words_;
};

} // namespace tenure::detail
