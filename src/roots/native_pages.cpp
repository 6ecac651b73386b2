#include "roots/native_pages.hpp"

#include "os/relaxed.hpp"
#include "os/reserve.hpp"
#include "threads/attachments.hpp"

#include <bit>

namespace tenure::detail {

namespace {

constexpr std::size_t bytes_per_bitmap_word = 64 * WrittenPages::page_bytes;

std::size_t bitmap_words_for(std::size_t bytes) {
    return align_up(bytes, bytes_per_bitmap_word) / bytes_per_bitmap_word;
}

} // namespace

NativePages::~NativePages() {
    if (writes_ != nullptr) {
        const Suspension suspension; // another heap's pause takes that lock
        writes_->remove(reader_);
        os::unmap(bitmaps_);
    }
}

Span NativePages::page_at(std::size_t word, std::uint64_t bits) const {
    const Address start =
        writes_->memory().start + word * bytes_per_bitmap_word +
        static_cast<std::size_t>(std::countr_zero(bits)) * WrittenPages::page_bytes;
    return {start, start + WrittenPages::page_bytes};
}

void NativePages::for_each_word(const std::uint64_t* bitmap, WorkerPool& workers,
                                const Callback<void(std::size_t)>& visit) {
    busy_words_.clear();
    std::size_t pages = 0;
    for (std::size_t word = 0; word < words_in_use_; ++word) {
        // Relaxed: the lock of WrittenPages has ordered the bits that this pause needs.
        if (const std::uint64_t bits = load_relaxed(bitmap[word]); bits != 0) {
            busy_words_.push_back(word);
            pages += static_cast<std::size_t>(std::popcount(bits));
        }
    }
    constexpr std::size_t pages_worth_a_worker = 256;
    if (pages < pages_worth_a_worker) {
        std::ranges::for_each(busy_words_, visit);
    } else {
        workers.for_each_index(busy_words_.size(),
                               [&](std::size_t index) { visit(busy_words_[index]); });
    }
}

void NativePages::read_due(WrittenPages& writes, std::span<const Span> stretches,
                           WorkerPool& workers, const Read& read) {
    const Span in_use{writes.memory().start, stretches.back().end};
    if (writes_ == nullptr) {
        const std::size_t words = bitmap_words_for(writes.memory().size());
        const Address start = os::map_or_die(2 * words * word_bytes, "scanned memory's tables");
        bitmaps_ = {start, start + 2 * words * word_bytes};
        reader_.due = pointer_to<std::uint64_t>(start);
        holds_ = reader_.due + words;
        writes_ = &writes;
        writes.add(reader_);
        // Another heap may have protected pages that this one has never read.
        writes.set_due(reader_, in_use);
    }
    ++reader_.pauses;
    for (const Span stretch : stretches) {
        writes.update(reader_, stretch);
    }
    words_in_use_ = std::max(words_in_use_, bitmap_words_for(in_use.size()));
    for_each_word(reader_.due, workers, [&](std::size_t word) {
        std::uint64_t due = __atomic_exchange_n(&reader_.due[word], 0, __ATOMIC_SEQ_CST);
        std::uint64_t young = 0;
        for (holds_[word] &= ~due; due != 0; due &= due - 1) {
            const Content content = read(page_at(word, due));
            young |= content == Content::young ? due & -due : 0;
            holds_[word] |= content != Content::nothing ? due & -due : 0;
        }
        __atomic_fetch_or(&reader_.due[word], young, __ATOMIC_SEQ_CST);
    });
}

void NativePages::make_holding_due() {
    for (std::size_t word = 0; word < words_in_use_; ++word) {
        if (holds_[word] != 0) {
            __atomic_fetch_or(&reader_.due[word], holds_[word], __ATOMIC_SEQ_CST);
        }
    }
}

void NativePages::read_holding(WorkerPool& workers, const Read& read) {
    for_each_word(holds_, workers, [&](std::size_t word) {
        for (std::uint64_t bits = holds_[word]; bits != 0; bits &= bits - 1) {
            read(page_at(word, bits));
        }
    });
}

} // namespace tenure::detail
