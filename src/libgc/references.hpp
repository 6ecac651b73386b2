#pragma once

#include "libgc/finalization.hpp"
#include "libgc/toggle_references.hpp"
#include "libgc/weak_links.hpp"

namespace tenure::detail::libgc {

/// All that waits for objects to die, in the order in which a collection deals with it.
class References {
public:
    explicit References(const ArenaView& arena)
        : short_links{arena}, long_links{arena}, finalization{arena}, arena_{arena} {}

    /// The marks have just been cleared.
    void begin_review() {
        short_links.table.begin_review();
        long_links.table.begin_review();
        finalization.table.begin_review();
    }

    /// Looks at up to `most` entries of each table, and returns whether the review is complete.
    bool review(std::size_t most, Marker& marker) {
        return short_links.review(most) && long_links.review(most) &&
               finalization.review(most, marker);
    }

    void shade_roots(Marker& marker) {
        finalization.shade_roots(marker);
        toggles.shade_strong(marker);
    }

    /// In the last pause, once all is marked and the review is complete.
    void process(Tracer& tracer) {
        short_links.clear_those_with_dead_targets();
        finalization.queue_the_dead(tracer);
        // Finalizers may bring back whatever they can reach, and all of that is marked now.
        short_links.forget_those_in_dead_objects();
        toggles.forget_dead(arena_);
        long_links.clear_those_with_dead_targets();
        long_links.forget_those_in_dead_objects();
    }

    WeakLinks short_links;
    WeakLinks long_links;
    Finalization finalization;
    ToggleReferences toggles;

private:
    const ArenaView& arena_;
};

} // namespace tenure::detail::libgc
