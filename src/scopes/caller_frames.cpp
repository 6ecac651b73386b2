#include "scopes/caller_frames.hpp"

#include "os/own_stack.hpp"

#include <array>

namespace tenure::detail {
namespace {

/// Four words, each as its low and then its high half.
using Halves = std::uint32_t __attribute__((vector_size(32)));
struct __attribute__((packed, may_alias)) UnalignedHalves {
    Halves value;
};
using FourWords = std::uint64_t __attribute__((vector_size(32)));

/// What makes a word worth reading. Each test looks at 32 bits only, so that a vector has room for
/// two tests of each word: a half is suspect if it is in a range.
struct Suspects {
    struct Ranges {
        Ranges() = default;
        Ranges(Span low, Span high)
            : starts{(low.start & UINT32_MAX) | high.start << 32}, sizes{low.size() | high.size()
                                                                                          << 32} {}

        std::uint64_t starts = 0;
        std::uint64_t sizes = 0;
    };

    Suspects& pointers_into(Span area) {
        const Span pointers{area.start + 1, area.end + 1};
        const Span quarters{area.start / 4, area.end / 4 + 2};
        addresses = {pointers, pointers};
        narrow = {quarters, quarters};
        return *this;
    }

    /// Those that StackReader::read() looks for.
    Suspects& signs_of_other_words(bool is_on_fiber) {
        const Address context_end = -NestedStacks{}.negated_low_half();
        constexpr Address exposure = Exposure::sign >> 48 << 16;
        signs = {{context_end, context_end + (is_on_fiber ? 0 : 1)},
                 {exposure, exposure + (1U << 16)}};
        return *this;
    }

    Ranges addresses; ///< the low half of the address, in a plain and in a coloured pointer
    Ranges signs;     ///< the word's own halves
    Ranges narrow;    ///< the same
};

/// Lowers each of `least` to the distance of the four words at `at` from one of `starts`.
template <std::size_t Count>
__attribute__((no_sanitize("address", "thread"))) TENURE_INLINE void
narrow_down(Halves* least, const Halves* starts, Address at) {
    const Halves halves = reinterpret_cast<const UnalignedHalves*>(at)->value;
    const auto raised =
        reinterpret_cast<Halves>(reinterpret_cast<FourWords>(halves) << (32 - colour_bits));
    const Halves addresses = __builtin_shufflevector(halves, raised, 0, 9, 2, 11, 4, 13, 6, 15);
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Count; ++i) {
        const Halves distance = (i == 0 ? addresses : halves) - starts[i];
        const Halves before = least[i];
        least[i] = distance < before ? distance : before;
    }
}

/// A half is in a range if its distance from the start is under the size. So the loop only keeps
/// the least distances. `words` has at least four.
__attribute__((no_sanitize("address", "thread"))) TENURE_INLINE bool
has_suspect_inline(Span words, const Suspects& suspects) {
    const std::array<const Suspects::Ranges*, 3> all{&suspects.addresses, &suspects.signs,
                                                     &suspects.narrow};
    constexpr std::size_t count = compressed_refs ? 3 : 2;
    Halves starts[count];
    Halves least[count];
#pragma GCC unroll 3
    for (std::size_t i = 0; i < count; ++i) {
        starts[i] = reinterpret_cast<Halves>(FourWords{} + all[i]->starts);
        least[i] = ~Halves{};
    }
    // The last four come first, and the loop's last step may overlap them.
    const Address last = words.end - sizeof(Halves);
    narrow_down<count>(least, starts, last);
#pragma GCC unroll 4
    for (Address at = words.start; at < last; at += sizeof(Halves)) {
        narrow_down<count>(least, starts, at);
    }
    FourWords found{};
#pragma GCC unroll 3
    for (std::size_t i = 0; i < count; ++i) {
        found |= reinterpret_cast<FourWords>(least[i] <
                                             reinterpret_cast<Halves>(FourWords{} + all[i]->sizes));
    }
    return (found[0] | found[1] | found[2] | found[3]) != 0;
}

__attribute__((no_sanitize("address", "thread"))) bool
has_suspect_on_any(Span words, const Suspects& suspects) {
    return has_suspect_inline(words, suspects);
}

#if defined(__x86_64__)
__attribute__((target("avx2"), no_sanitize("address", "thread"))) bool
has_suspect_with_avx2(Span words, const Suspects& suspects) {
    return has_suspect_inline(words, suspects);
}
#endif

constinit std::atomic<bool> is_under_valgrind{false};

bool has_suspect(Span words, const Suspects& suspects) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return has_suspect_with_avx2(words, suspects);
    }
#endif
    return has_suspect_on_any(words, suspects);
}

} // namespace

void CallerFrames::find_own_end() {
    is_under_valgrind = valgrind::is_running();
    const Address end = os::find_end_of_frames();
    // The frame that starts a context of makecontext() looks like the one that starts a thread.
    const Span stack = os::own_stack(end);
    const Span above{end - 8 * word_bytes, std::min(stack.end, end + 8 * word_bytes)};
    const valgrind::Muted muted;
    const auto ignore = [](Address /*at*/, Address /*word*/) {};
    thread_block.scanned_bytes = 0; // it may take in the thread_locals
    own_frames_end = StackReader{Span{}, false, ignore}.read(above, nullptr) ? stack.end : end;
}

// Valgrind would report the branch on uninitialised words.
bool CallerFrames::can_filter_for(Span area) const {
    return frames_.size() >= sizeof(Halves) && area.size() < INT32_MAX &&
           own_fake_stack() == nullptr && !is_under_valgrind;
}

bool CallerFrames::may_point_into(Span area) const {
    return !can_filter_for(area) ||
           has_suspect(frames_, Suspects{}.pointers_into(area).signs_of_other_words(is_on_fiber_));
}

bool CallerFrames::for_each_suspect_piece(Span area, const Callback<void(Span)>& visit) const {
    if (!can_filter_for(area) ||
        has_suspect(frames_, Suspects{}.signs_of_other_words(is_on_fiber_))) {
        return false;
    }
    constexpr std::size_t piece_bytes = 256;
    const Suspects pointers = Suspects{}.pointers_into(area);
    for (Address start = frames_.start; start < frames_.end; start += piece_bytes) {
        const Span piece{start, std::min(start + piece_bytes, frames_.end)};
        if (piece.size() < sizeof(Halves) || has_suspect(piece, pointers)) {
            visit(piece);
        }
    }
    return true;
}

} // namespace tenure::detail
