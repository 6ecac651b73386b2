#pragma once

#include "os/lanes.hpp"
#include "os/mapped_vector.hpp"
#include "threads/fork_plan.hpp"
#include "threads/pin_table.hpp"

#include <atomic>
#include <mutex>
#include <vector>

namespace tenure::detail {

class SideStacks;

/// A fiber's stack, or a thread's own while it runs a fiber. While it sleeps, a copy of its
/// words stands for it.
class SideStack {
public:
    explicit SideStack(SideStacks& owner) : table{owner} {}

    SideStacks& table;
    Span span;
    const void* constructing = nullptr; ///< the thread's chain of constructors, while it sleeps

    /// Changed only while it is awake, by the thread that runs it.
    std::vector<Address> words;

private:
    friend class SideStacks;

    std::mutex lock_;
    bool asleep_ = false;
    SideStack* next_ = nullptr; ///< constant once it is listed
    SideStack* next_free_ = nullptr;
};

/// A heap's side stacks. A thread holds a stack's lock only while Uninterrupted, so that a pause
/// can take it. No lock is shared by all the program's threads.
///
/// A concurrent collector gathers their words after its handshake, so that pauses do not grow with
/// their number. A stack that wakes before the collector has come to it reports its own words.
class SideStacks {
public:
    SideStacks() = default;
    ~SideStacks();
    SideStacks(const SideStacks&) = delete;
    SideStacks& operator=(const SideStacks&) = delete;

    /// A new stack is awake, and has no words. The caller of these two is not Uninterrupted.
    SideStack& acquire(Span span);
    void release(SideStack& stack);

    /// The caller of these two is Uninterrupted.
    static void put_to_sleep(SideStack& stack);
    void wake(SideStack& stack);

    void prepare_fork(ForkPlan& plan);

    /// Before the threads are asked for their stacks. One gathering runs at a time.
    void begin_gathering() {
        PinTable::of_process().begin_gathering();
        gathering_ = true;
    }

    /// After they have answered: calls `add(words)` for each stack that has been asleep at any time
    /// since begin_gathering().
    template <class Add>
    void end_gathering(Add&& add) {
        for_each_asleep(add);
        PinTable::of_process().end_gathering();
        gathering_ = false;
        woken_words_.for_each([&](MappedVector<Address>& words) {
            add(std::span<const Address>{words});
            words.reset();
        });
    }

    /// A whole gathering in one call, for a pause. The PinTable counts as one more stack, which
    /// always sleeps.
    template <class Add>
    void for_each_asleep(Add&& add) {
        PinTable::of_process().gather(add);
        for (SideStack* stack = head_; stack != nullptr; stack = stack->next_) {
            const std::lock_guard lock{stack->lock_};
            if (stack->asleep_) {
                add(std::span<const Address>{stack->words});
            }
        }
    }

private:
    /// Records are reused and never unlinked, so the list is read without a lock.
    std::atomic<SideStack*> head_{nullptr};
    /// Records that are free for reuse. A lane takes the whole list at once, so no ABA problem
    /// arises.
    std::atomic<SideStack*> released_{nullptr};
    Lanes<SideStack*> spare_;
    std::atomic<bool> gathering_{false};
    Lanes<MappedVector<Address>> woken_words_;
};

} // namespace tenure::detail
