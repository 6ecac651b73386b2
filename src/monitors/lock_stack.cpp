#include "monitors/lock_stack.hpp"

#include "monitors/bias.hpp"
#include "os/thread.hpp"

#include <tenure/detail/hashing.hpp>

#include <memory>

namespace tenure::detail {
namespace {

__attribute__((init_priority(101))) constinit os::ThreadExitHook drop_spares_at_exit{
    [](void* /*unused*/) { LockStack::drop_spares(); }};

HeldLock* find_lock_in(HeldLock* lock, const RootTable& roots, Object object) {
    while (lock != nullptr && (&RootTable::of(lock->slot) != &roots ||
                               address_of(lock->object()) != object.address())) {
        lock = lock->next;
    }
    return lock;
}

} // namespace

HeldLock*& LockIndex::chain_for(std::uint32_t identity) {
    return chains_[mix(identity) & (chains_.size() - 1)];
}

void LockIndex::reserve() {
    if (count_ < chains_.size()) {
        return;
    }
    std::vector<HeldLock*> shorter(2 * chains_.size());
    shorter.swap(chains_);
    count_ = 0;
    for (HeldLock* lock : shorter) {
        while (lock != nullptr) {
            add(*std::exchange(lock, lock->next));
        }
    }
}

void LockIndex::add(HeldLock& lock) {
    lock.next = std::exchange(chain_for(lock.identity), &lock);
    ++count_;
}

HeldLock* LockStack::find(const RootTable& roots, Object object) {
    HeldLock* const lock = find_lock_in(listed, roots, object);
    if (lock != nullptr || index == nullptr) {
        return lock;
    }
    return find_lock_in(index->chain_for(object.header().hash()), roots, object);
}

void LockStack::make_room() {
    if (spare == nullptr) {
        drop_spares_at_exit.enable();
        spare = new HeldLock;
    }
    if (listed_count == most_listed) {
        if (index == nullptr) {
            index = new LockIndex;
        }
        index->reserve();
    }
}

void LockStack::add_to_index(HeldLock& lock, Object object) {
    lock.identity = identity_of(object);
    index->add(lock);
}

void LockStack::remove_from_index(HeldLock& lock) {
    if (index == nullptr) {
        report_wrong_thread();
    }
    unlink(lock, index->chain_for(lock.identity));
    index->note_removal();
    lock.identity = 0;
}

void LockStack::drop_spares() noexcept {
    while (spare != nullptr) {
        const std::unique_ptr<HeldLock> lock{std::exchange(spare, spare->next)};
        if (lock->slot != nullptr) {
            release_root(lock->slot);
        }
    }
    if (index != nullptr && index->empty()) {
        delete std::exchange(index, nullptr);
    }
}

} // namespace tenure::detail
