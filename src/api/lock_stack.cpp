#include "api/lock_stack.hpp"

#include <pthread.h>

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

void LockStack::add_spare() {
    static const pthread_key_t at_thread_exit = [] {
        pthread_key_t created{};
        pthread_key_create(&created, [](void* /*unused*/) { drop_spares(); });
        return created;
    }();
    pthread_setspecific(at_thread_exit, &spare);
    spare = new HeldLock;
}

} // namespace tenure::detail
