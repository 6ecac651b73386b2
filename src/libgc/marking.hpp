#pragma once

#include "libgc/heap_parts.hpp"

namespace tenure::detail::libgc {

/// One marking, from its first pause to its last. See tracer.hpp.
///
/// Every pause is led by a thread of the program, inside a call of the library. Clients count on
/// that: one with a single thread switches fibers and reads weak links with no lock at all.
class Marking {
public:
    /// The sweep is over, and the background marker rests.
    Marking(HeapParts& heap, bool is_partial, Cause cause);

    /// How much a pause traces.
    struct Effort {
        enum { roots_only, briefly, to_the_end } extent;
        Duration budget{};                  ///< of a brief one
        StopFunction should_stop = nullptr; ///< may cut one short that runs to the end
    };

    /// Stops the threads and shades the roots. Returns true if it has completed the marking, and
    /// begun the sweep. The caller's registers are on its stack above `top`.
    bool pause(const Effort& effort, Address top);

    /// Lets the background marker go on until the next pause.
    void continue_in_background();

    /// The caller marks beside it.
    void assist(Duration duration);

    [[nodiscard]] unsigned pause_count() const { return pause_count_; }
    [[nodiscard]] const Pacer::Outcome& outcome() const { return outcome_; }

private:
    bool run_stopped(const Effort& effort, Address top);
    void clear_marks();
    void shade_roots(Address top);
    bool trace(const Effort& effort);
    void complete();
    void report_phase(Event::Kind kind);

    HeapParts& heap_;
    Tracer& tracer_ = *heap_.tracer;
    const Cause cause_;
    Pacer::Outcome outcome_;
    unsigned pause_count_ = 0;
    Reporter::Mark pause_start_;
    StepTimes steps_;
    std::optional<Reporter::Mark> phase_start_; ///< while the background marker has its turn
};

/// The marker that the program's hooks and mark procedures feed. Null outside a pause.
inline constinit Marker* pause_marker = nullptr;

} // namespace tenure::detail::libgc
