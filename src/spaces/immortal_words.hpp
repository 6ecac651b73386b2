#pragma once

#include "object/object.hpp"
#include "os/relaxed.hpp"
#include "spaces/regions.hpp"
#include "spaces/side_table.hpp"

namespace tenure::detail {

/// The words of the immortal objects, without their headers. To a collector such an object is an
/// old one that cannot move, and that a Root holds.
///
/// A real-time thread runs on through pauses. It may write a slot of an immortal object at any
/// time, but only a *shared* one: a slot that holds null, an integer or another immortal. It writes
/// another such word, armed. So a pause changes a shared slot only by compare-and-swap.
class ImmortalWords {
public:
    explicit ImmortalWords(Regions& regions)
        : regions_{regions}, heap_{regions.span()}, bits_{heap_, "the table of immortal objects"} {}

    // Relaxed pairs with nothing: whatever gave the caller the object also ordered add().
    [[nodiscard]] bool contains(Address address) const {
        return heap_.contains(address) && (load_relaxed(bits_[address]) & bit_of(address)) != 0;
    }

    /// None unless `address` is in an immortal object.
    [[nodiscard]] Object object_at(Address address) const {
        if (!contains(address)) {
            return {};
        }
        Address block = align_down(address, block_bytes);
        std::uint64_t gaps = ~load_relaxed(bits_[block]) & (bit_of(address) - 1);
        while (gaps == 0) {
            block -= block_bytes;
            gaps = ~load_relaxed(bits_[block]);
        }
        return Object{block + static_cast<std::size_t>(std::bit_width(gaps)) * word_bytes};
    }

    void add(Object object) const {
        const Span words{object.address(), object.extent().end};
        for (Address at = align_down(object.start(), block_bytes); at < words.end;
             at += block_bytes) {
            if (std::atomic<bool>& flag = regions_.at(at).has_immortals; !flag) {
                flag = true;
            }
            const std::uint64_t bits = at + block_bytes > words.start ? bits_of(words, at) : 0;
            __atomic_fetch_or(&bits_[at], bits, __ATOMIC_SEQ_CST);
        }
    }

    /// For a pause. Returns false, and does nothing, unless the slot is shared.
    [[nodiscard]] bool arm_if_shared(Slot slot) const {
        const ColouredWord word = load_slot(slot);
        if (word.has_target() && !contains(word.good_target())) {
            return false;
        }
        if (!word.is_immediate()) {
            replace_slot(slot, word, ColouredWord{word.good_target(), colour::armed});
        }
        return true;
    }

private:
    Regions& regions_;
    const Span heap_;
    WordBits bits_;
};

} // namespace tenure::detail
