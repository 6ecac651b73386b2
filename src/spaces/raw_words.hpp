#pragma once

#include "os/relaxed.hpp"
#include "spaces/regions.hpp"
#include "spaces/side_table.hpp"

namespace tenure::detail {

/// The words of those closures whose callables may contain a Ref.
///
/// Such a Ref is no slot: no collector heals it, and its word may later hold other data. So the
/// barriers must treat it as they do a Ref on a stack, and neither remember it nor look it up in a
/// forwarding table. These closures never move.
class RawWords {
public:
    explicit RawWords(Regions& regions)
        : regions_{regions}, bits_{regions.span(), "the table of closures' words"} {}

    // Relaxed pairs with nothing: whatever gave the caller the closure also ordered add().
    [[nodiscard]] bool contains(Address word) const {
        return regions_.at(word).has_raw_words.load(std::memory_order_relaxed) &&
               (load_relaxed(bits_[word]) & bit_of(word)) != 0;
    }

    void add(Span words) const {
        for (Address at = align_down(words.start, block_bytes); at < words.end; at += block_bytes) {
            if (std::atomic<bool>& flag = regions_.at(at).has_raw_words; !flag) {
                flag = true;
            }
            __atomic_fetch_or(&bits_[at], bits_of(words, at), __ATOMIC_SEQ_CST);
        }
    }

    /// `dead` lies in one region.
    void remove(Span dead) const {
        if (!regions_.at(dead.start).has_raw_words) {
            return;
        }
        for (Address at = align_down(dead.start, block_bytes); at < dead.end; at += block_bytes) {
            if ((load_relaxed(bits_[at]) & bits_of(dead, at)) != 0) {
                __atomic_fetch_and(&bits_[at], ~bits_of(dead, at), __ATOMIC_SEQ_CST);
            }
        }
    }

    void release(Span span) const { bits_.release(span); }

private:
    Regions& regions_;
    WordBits bits_;
};

} // namespace tenure::detail
