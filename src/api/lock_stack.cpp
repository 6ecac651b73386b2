#include "api/lock_stack.hpp"

#include "object/colour.hpp"
#include "os/fatal.hpp"

#include <pthread.h>

namespace tenure::detail {

HeldLock* LockStack::find(const RootTable& roots, const void* object) {
    HeldLock* lock = held;
    while (lock != nullptr && (&RootTable::of(lock->slot) != &roots || lock->object() != object)) {
        lock = lock->next;
    }
    return lock;
}

HeldLock& LockStack::push(const void* object) {
    if (spare == nullptr) [[unlikely]] {
        add_spare();
    }
    HeldLock& lock = *spare;
    lock.slot = assign_root(lock.slot, object);
    lock.depth = 1;
    spare = std::exchange(lock.next, held);
    held = &lock;
    return lock;
}

void LockStack::remove(HeldLock& lock) {
    // It is the first, unless the scopes are in something like a std::optional.
    HeldLock** link = &held;
    for (; *link != &lock; link = &(*link)->next) {
        if (*link == nullptr) {
            fatal("a tenure::Synchronized ended on a thread other than the one that made it");
        }
    }
    store_slot(&lock.slot->word, null_word);
    *link = std::exchange(lock.next, spare);
    spare = &lock;
}

void LockStack::add_spare() {
    static const pthread_key_t at_thread_exit = [] {
        pthread_key_t created{};
        pthread_key_create(&created, [](void* /*unused*/) {
            while (spare != nullptr) {
                const std::unique_ptr<HeldLock> lock{std::exchange(spare, spare->next)};
                if (lock->slot != nullptr) {
                    release_root(lock->slot);
                }
            }
        });
        return created;
    }();
    pthread_setspecific(at_thread_exit, &spare);
    spare = new HeldLock;
}

} // namespace tenure::detail
