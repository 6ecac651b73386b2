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

/// Two ranges, one for each half of a word. A word is suspect if either half is in its range.
struct Suspects {
    static Suspects of(Span low, Span high) {
        const auto pair = [](Address a, Address b) { return (a & UINT32_MAX) | b << 32; };
        return {pair(low.start, high.start), pair(low.size(), high.size())};
    }

    std::uint64_t starts;
    std::uint64_t sizes;
};

using AllSuspects = std::array<Suspects, compressed_refs ? 3 : 2>;

/// A half is in a range if its distance from the start is under the size. So the loop only keeps
/// the least distances: two instructions for four words and one Suspects.
__attribute__((no_sanitize("address", "thread"))) TENURE_INLINE bool
has_suspect(Span frames, const AllSuspects& all) {
    constexpr std::size_t count = std::tuple_size_v<AllSuspects>;
    Halves starts[count];
    Halves least[count];
    const Halves last =
        reinterpret_cast<const UnalignedHalves*>(frames.end - sizeof(Halves))->value;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < count; ++i) {
        starts[i] = reinterpret_cast<Halves>(FourWords{} + all[i].starts);
        least[i] = last - starts[i];
    }
    for (Address at = frames.start; at + sizeof(Halves) < frames.end; at += sizeof(Halves)) {
        const Halves halves = reinterpret_cast<const UnalignedHalves*>(at)->value;
#pragma GCC unroll 3
        for (std::size_t i = 0; i < count; ++i) {
            const Halves distance = halves - starts[i];
            least[i] = distance < least[i] ? distance : least[i];
        }
    }
    FourWords found{};
#pragma GCC unroll 3
    for (std::size_t i = 0; i < count; ++i) {
        found |= reinterpret_cast<FourWords>(least[i] <
                                             reinterpret_cast<Halves>(FourWords{} + all[i].sizes));
    }
    return (found[0] | found[1] | found[2] | found[3]) != 0;
}

__attribute__((no_sanitize("address", "thread"))) bool has_suspect_on_any(Span frames,
                                                                          const AllSuspects& all) {
    return has_suspect(frames, all);
}

#if defined(__x86_64__)
__attribute__((target("avx2"), no_sanitize("address", "thread"))) bool
has_suspect_with_avx2(Span frames, const AllSuspects& all) {
    return has_suspect(frames, all);
}
#endif

} // namespace

void CallerFrames::find_own_end() {
    const Address end = os::find_end_of_frames();
    // The frame that starts a context of makecontext() looks like the one that starts a thread.
    const Span stack = os::own_stack(end);
    const Span above{end - 8 * word_bytes, std::min(stack.end, end + 8 * word_bytes)};
    const valgrind::Muted muted;
    const auto ignore = [](Address /*at*/, Address /*word*/) {};
    own_end = StackReader{Span{}, false, ignore}.read(above, nullptr) ? stack.end : end;
}

bool CallerFrames::may_point_into(Span area) const {
    if (frames_.size() < sizeof(Halves) || area.size() >= INT32_MAX ||
        own_fake_stack() != nullptr) {
        return true;
    }
    const auto shifted = [&](unsigned bits) {
        return Span{(area.start + 1) >> bits, (area.end >> bits) + 1};
    };
    const Address context_end = -NestedStacks{}.negated_low_half();
    constexpr Address exposure = Exposure::sign >> 48 << 16;
    AllSuspects all{};
    all[0] = Suspects::of(shifted(0), shifted(32 - colour_bits));
    all[1] = Suspects::of({context_end, context_end + (is_on_fiber_ ? 0 : 1)},
                          {exposure, exposure + (1U << 16)});
    if constexpr (compressed_refs) {
        all.back() = Suspects::of(shifted(2), shifted(2));
    }
    if (valgrind::is_running()) {
        return true; // it would report the branch on uninitialised words
    }
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return has_suspect_with_avx2(frames_, all);
    }
#endif
    return has_suspect_on_any(frames_, all);
}

} // namespace tenure::detail
