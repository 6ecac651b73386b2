// How the libgc library marks.
//
// The algorithm is "mostly parallel" marking (Boehm, Demers and Shenker, 1991), an incremental
// update scheme whose barrier is the kernel's record of written pages. A pause shades the roots.
// Markers then trace while the program runs, and read again the marked objects on pages that it has
// written. A later pause does both once more. If it drains all the work in time, the marking is
// complete; if not, the program resumes and the markers go on. New objects are white, so those that
// die during a marking are freed by it.
//
// Why nothing is lost: a marker clears an object's white bit before it reads the object, and a page
// is protected before its bits are looked at. A store that a marker has missed therefore hits a
// marked object, and its page is reported by a later scan, at the latest in the last pause.
//
// A *partial* marking keeps the marks of the one before (Demers and others, 1990), and so traces
// only from the roots and the pages written since. It frees only what was allocated since then.
#pragma once

#include "libgc/background_marker.hpp"

#include <memory>

namespace tenure::detail::libgc {

/// The markers and their shared work. The caller of each member has the heap's lock.
///
/// It is never destroyed. A forked child abandons its parent's, in whatever state that is.
class Tracer {
public:
    Tracer(const ArenaView& arena, DirtyPages& dirty) : arena_{arena}, dirty_{dirty} {
        markers_.emplace_back(arena, pool, procedures_);
    }

    /// The marker of whichever thread has the heap's lock.
    Marker& lead() { return markers_.front(); }

    // These do nothing the second time, and throw std::system_error.
    void start_background(unsigned threads);
    void start_helpers(unsigned threads);

    /// Null until it is started.
    BackgroundMarker* background() { return background_.get(); }
    void rest();

    // The rest is for when the background marker rests.

    /// Drops all work. With `and_marks`, also what it knows of marked objects.
    void forget(bool and_marks);

    /// At the start of a pause: calls the mark procedure of every marked object that has one.
    void call_all_procedures();
    /// Calls those that markers have listed since. Returns whether there were any.
    bool call_due_procedures();
    [[nodiscard]] std::size_t procedure_count() const { return procedures_.size(); }

    /// In a pause. Returns whether all is marked. Only the caller's thread asks `interrupt`.
    bool trace_alone(const Interrupt& interrupt);
    bool trace_with_helpers(const Interrupt& interrupt);

    MarkedBytes take_marked_bytes();

    GreyPool pool;

private:
    template <class Visit>
    void for_each_marker(Visit visit) {
        std::ranges::for_each(markers_, visit);
        if (background_ != nullptr) {
            std::ranges::for_each(background_->markers(), visit);
        }
    }

    const ArenaView& arena_;
    DirtyPages& dirty_;
    ProcedureCalls procedures_;
    std::deque<Marker> markers_; ///< the lead, and those of the helpers
    std::unique_ptr<WorkerPool> helpers_;
    std::unique_ptr<BackgroundMarker> background_;
};

} // namespace tenure::detail::libgc
