#pragma once

#include "collectors/generational/collections.hpp"
#include "collectors/generational/leadership.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// The choices that a PauseRunner leaves to its collector. The caller holds the pause lock.
class PausePolicy {
public:
    /// In a pause: the cheapest collection that may help. It falls back to compact() if it must.
    virtual void collect_for(Pause& pause, const Request& request, Cause cause) = 0;

    /// In a pause: ends any concurrent work, and calls Collections::compact().
    virtual void compact(Pause& pause, Cause cause, bool thorough) = 0;

    /// Lets a refused request for old memory succeed, now that the heap has been collected.
    virtual void admit(const Request& request) = 0;

    /// on_stop() runs in every pause before its job, once the stacks are read. on_resume() runs
    /// just after the threads resume.
    virtual void on_stop() {}
    virtual void on_resume() {}

    /// In a pause: lets a Ref be pointed at an object that may have been dead for some time.
    /// Returns false if it is too late for that.
    virtual bool revive(Object /*object*/) { return true; }

protected:
    ~PausePolicy() = default;
};

/// Turns requests into pauses, which run on the thread that made the request.
class PauseRunner {
public:
    PauseRunner(GenerationalHeap& heap, PausePolicy& policy)
        : collections{heap}, heap_{heap}, core_{heap.core}, policy_{policy} {}

    // As in CollectorPolicy. They take the pause lock.
    Outcome make_room(const Request& request);
    void collect(Scope scope, Cause cause);
    void inspect(const Callback<void()>& action);
    void hold_collections(ForkPlan& plan);

    // The caller of the rest holds the lock.

    /// Calls `job(Pause&)` with all threads stopped, their TLABs retired and their stacks read.
    template <class Job>
    void stop_world(Job&& job) {
        {
            Pause pause{core_};
            prepare();
            job(pause);
        }
        policy_.on_resume();
    }

    /// Outside a pause. If `requested`, all free memory goes back; otherwise what is above
    /// the heap's goal.
    void give_back_memory(bool requested);

    Collections collections;

private:
    void prepare();
    Outcome collect_until_satisfied(Pause& pause, const Request& request);

    GenerationalHeap& heap_;
    HeapCore& core_;
    PausePolicy& policy_;
    Leadership leadership_;
};

} // namespace tenure::detail
