#pragma once

#include "object/object.hpp"
#include "os/futex.hpp"
#include "os/mapped_vector.hpp"
#include "references/cell_table.hpp"
#include "threads/fork_plan.hpp"

namespace tenure::detail {

/// One finalizer or destructor that is owed: the address of its cell or object, and two flags.
/// Only the thread that runs it changes it, while collectors read it as a root.
class FinalizerTask {
public:
    explicit FinalizerTask(Address address) : word_{address} {}

    [[nodiscard]] Object object() const { return Object{address()}; }
    [[nodiscard]] Cell* cell() const { return pointer_to<Cell>(address()); }

    /// Marks the task as begun, so that a forked child does not run it again.
    void begin() { set(word() | begun_bit); }
    [[nodiscard]] bool is_begun() const { return (word() & begun_bit) != 0; }

    /// Marks the task as that of a container's storage inside another task's object, whose
    /// destructor must run first.
    void subordinate() { set(word() | subordinate_bit); }
    [[nodiscard]] bool is_subordinate() const { return (word() & subordinate_bit) != 0; }

    /// Begins the task of an object, and calls its destructor.
    void destroy() {
        begin();
        object().layout().info->destroy(pointer_to(object().address()));
    }

    /// For storage that is left over, since a destructor moved it out of its owner, perhaps into a
    /// live object. It owes its destructor again, and a later search decides.
    __attribute__((noinline)) void postpone() {
        if (!is_finished()) {
            set_finalizable(pointer_to(object().address()), true);
            finish();
        }
    }

    /// From here on it keeps nothing alive.
    void finish() { set(0); }
    [[nodiscard]] bool is_finished() const { return word() == 0; }

private:
    static constexpr Address begun_bit = 1;
    static constexpr Address subordinate_bit = 2;

    // The acquire pairs with the release in finish(), so a collector that frees the object comes
    // after its destructor.
    [[nodiscard]] Address word() const { return __atomic_load_n(&word_, __ATOMIC_ACQUIRE); }
    void set(Address word) { __atomic_store_n(&word_, word, __ATOMIC_RELEASE); }
    [[nodiscard]] Address address() const { return word() & ~(begun_bit | subordinate_bit); }

    Address word_;
};

/// Destructors that are owed, oldest first.
struct DestructorList : MappedVector<FinalizerTask> {
    /// No task before this one has a young object, so young collections start here. Without it, a
    /// queue that is not being run would make each of them slower than the last.
    std::size_t first_young = 0;
};

/// The tasks that one or more collections have found, by kind.
struct FinalizerBatch {
    [[nodiscard]] std::size_t size() const {
        return finalizers.size() + objects.size() + arrays.size();
    }

    /// Takes all of `other`'s tasks.
    void absorb(FinalizerBatch& other);
    void reset();

    MappedVector<FinalizerTask> finalizers;
    DestructorList objects;
    DestructorList arrays;
};

/// Hands tasks from the collectors to the thread that runs them, and counts its progress.
///
/// A pause takes the lock, so a mutator takes it only while it is suspended.
class FinalizerQueue {
public:
    /// For a collector. Takes the tasks of all of `found` in one step, since an owner and its
    /// containers' storage must end up in the same batch.
    template <class Batches>
    void add(Batches& found) {
        std::size_t count = 0;
        {
            const std::lock_guard lock{lock_};
            for (FinalizerBatch& batch : found) {
                count += batch.size();
                waiting_.absorb(batch);
            }
            queued_ += count;
        }
        if (count != 0) {
            wake_all();
        }
    }

    /// Calls `visit(Object)` for the objects whose destructors have yet to return.
    template <class Visit>
    void for_each_object(Visit&& visit) {
        const std::lock_guard lock{lock_};
        for (const auto* list :
             {&running_.objects, &running_.arrays, &waiting_.objects, &waiting_.arrays}) {
            for (const FinalizerTask& task : *list) {
                if (const Object object = task.object()) {
                    visit(object);
                }
            }
        }
    }

    /// The same for those of them for which `is_young(Object)` holds.
    template <class IsYoung, class Visit>
    void for_each_young_object(IsYoung&& is_young, Visit&& visit) {
        const std::lock_guard lock{lock_};
        for (DestructorList* const list :
             {&running_.objects, &running_.arrays, &waiting_.objects, &waiting_.arrays}) {
            for (std::size_t index = list->first_young; index < list->size(); ++index) {
                if (const Object object = (*list)[index].object(); object && is_young(object)) {
                    visit(object);
                } else if (index == list->first_young) {
                    ++list->first_young;
                }
            }
        }
    }

    // For the thread that runs the tasks.

    /// Returns all waiting tasks as one batch, or the rest of the batch that a fork interrupted.
    /// Null if there are no tasks.
    FinalizerBatch* begin_batch();
    void count_tasks(std::size_t count);
    void end_batch();

    /// Returns false once the queue is empty and closed.
    bool wait_for_tasks();
    void close();

    // Counts of tasks since the heap began.
    [[nodiscard]] std::uint64_t queued() const { return queued_; }
    [[nodiscard]] std::uint64_t done() const { return done_; }
    /// Advances by whole batches. So unlike done(), a value of n means that the first n tasks that
    /// were queued have all run.
    [[nodiscard]] std::uint64_t finished() const { return finished_; }

    // Each returns whether its count has reached `target` in time. The caller is suspended.
    bool wait_for_done(std::uint64_t target, Duration limit);
    bool wait_for_finished(std::uint64_t target, Duration limit);

    void prepare_fork(ForkPlan& plan) { plan.hold(lock_); }

    /// In a forked child that lacks the running thread. Begun tasks count as done.
    void abandon_begun_tasks();

private:
    template <class Condition>
    bool wait(Duration limit, Condition is_met);
    void wake_all();

    std::mutex lock_; ///< guards the sizes of both batches
    FinalizerBatch waiting_;
    FinalizerBatch running_;
    std::atomic<bool> closed_{false};
    os::FutexWord changes_{0}; ///< every waiter sleeps on it
    std::atomic<std::uint64_t> queued_{0};
    std::atomic<std::uint64_t> finished_{0};
    std::atomic<std::uint64_t> done_{0};
    std::atomic<std::uint64_t> wake_at_{UINT64_MAX}; ///< the lowest `done_` that is waited for
};

} // namespace tenure::detail
