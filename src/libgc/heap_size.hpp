#pragma once

#include "config/config.hpp"
#include "libgc/client.hpp"
#include "libgc/pacer.hpp"
#include "libgc/spans.hpp"

namespace tenure::detail::libgc {

/// The heap's bounds, from the flags and from the program's calls, and its size as libgc tells it.
class HeapSize {
public:
    HeapSize(const Config& config, Spans& spans)
        : config_{config}, spans_{spans}, least_{config.min_heap_bytes} {}

    [[nodiscard]] std::size_t limit() const {
        const std::size_t asked = load_relaxed(client.max_heap_bytes);
        return asked == 0 ? config_.max_heap_bytes : std::min(asked, config_.max_heap_bytes);
    }
    /// How much more may be committed.
    [[nodiscard]] std::size_t room() const {
        return minus_or_zero(limit(), spans_.committed_bytes());
    }

    /// With what the program has asked for and not yet touched. It needs no lock.
    [[nodiscard]] std::size_t bytes() const {
        constexpr std::size_t step = 256 * kib;
        const std::size_t committed = spans_.committed_bytes();
        const std::size_t rounded =
            align_up(std::max({committed, load_relaxed(least_), step}), step);
        return std::max(committed, std::min(rounded, limit()));
    }
    [[nodiscard]] std::size_t unmapped_bytes() const {
        return minus_or_zero(spans_.touched_bytes(), bytes());
    }

    /// No collection starts until the heap has that much more in it. False if it cannot have.
    bool expand(std::size_t extra) {
        if (extra > minus_or_zero(limit(), least_ == 0 ? spans_.committed_bytes() : bytes())) {
            return false;
        }
        store_relaxed(least_, bytes() + extra);
        tell_client();
        return true;
    }
    void forget_expansions() { store_relaxed(least_, config_.min_heap_bytes); }

    /// Gives back the free memory that the program will not need before `goal` bytes are in use.
    void trim(std::size_t goal, std::size_t most_bytes) {
        const std::size_t needed = minus_or_zero(goal, spans_.used_bytes()) + goal / 16 + 2 * mib;
        const std::size_t excess =
            align_down(minus_or_zero(spans_.spare_bytes(), needed), os::huge_page_bytes);
        if (excess != 0) {
            spans_.release(std::min(excess, most_bytes));
        }
        tell_client();
    }

    /// Not in a heap of a steady size, which would soon wait for the kernel to clear it again.
    void trim_a_little(std::size_t goal) {
        const std::size_t committed = spans_.committed_bytes();
        if (committed > peak_bytes_ || committed > goal * 3 / 2) {
            trim(goal, os::huge_page_bytes);
        }
        peak_bytes_ = std::max(peak_bytes_, committed);
    }

    void tell_client() {
        if (GC_on_heap_resize != nullptr && std::exchange(told_, bytes()) != bytes()) {
            GC_on_heap_resize(told_);
        }
    }

    [[nodiscard]] Pacer::Wishes wishes() const {
        // Free slots of the wrong size take some of the memory.
        const std::size_t most = GC_dont_expand != 0 ? bytes() : limit();
        return {.least_goal = GC_use_entire_heap != 0 ? bytes() - bytes() / 8 : least_,
                .most_goal = most - most / 8,
                .least_headroom = std::max(client.least_allocation, 4 * mib),
                .divisor = GC_free_space_divisor,
                .most_partial = GC_full_freq};
    }

private:
    const Config& config_;
    Spans& spans_;
    std::size_t least_;
    std::size_t told_ = 0;
    std::size_t peak_bytes_ = 0; ///< committed
};

} // namespace tenure::detail::libgc
