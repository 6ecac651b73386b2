#include "monitors/lock_stack.hpp"

#include "os/thread.hpp"

namespace tenure::detail {

HeldLock* LockStack::find(const RootTable& roots, const void* object) {
    HeldLock* lock = held;
    while (lock != nullptr && (&RootTable::of(lock->slot) != &roots || lock->object() != object)) {
        lock = lock->next;
    }
    return lock;
}

void LockStack::drop_spares() noexcept {
    while (spare != nullptr) {
        const std::unique_ptr<HeldLock> lock{std::exchange(spare, spare->next)};
        if (lock->slot != nullptr) {
            release_root(lock->slot);
        }
    }
}

namespace {

__attribute__((init_priority(101))) constinit os::ThreadExitHook drop_spares_at_exit{
    [](void* /*unused*/) { LockStack::drop_spares(); }};

} // namespace

void LockStack::add_spare() {
    drop_spares_at_exit.arm();
    spare = new HeldLock;
}

} // namespace tenure::detail
