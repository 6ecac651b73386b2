// The slow paths of locking and unlocking.
//
// A thread records a lock in one of its inline entries if it can, and otherwise in its LockStack.
// One object may be in both, and its monitor is released with the last of them.
#include "monitors/locking.hpp"

#include "barriers/object_start.hpp"
#include "barriers/slow_path.hpp"
#include "monitors/bias.hpp"
#include "monitors/lock_entries.hpp"
#include "monitors/lock_stack.hpp"
#include "monitors/monitor.hpp"

#include <stdexcept>

namespace tenure::detail {
namespace {

void poll_before_locking() {
    const SlowPath path{"locked a monitor"};
    path.thread.poll();
}

LockHold lock_in_entry(const HeapCore& core, Object object) {
    if (is_tripped()) {
        enter_slow_path<poll_before_locking>();
    }
    if (!LockEntries::open(core, object)) {
        return {};
    }
    // Only now, since the thread may just have inherited the object's key.
    revoke_foreign_bias(object, core.biased_types.get());
    if (const Header header = object.header(); header.is_locked() && !header.is_biased()) {
        return LockEntries::try_reenter(object);
    }
    try_bias(object);
    return try_lock(pointer_to(object.address()));
}

LockHold lock_in_stack(const RootTable& roots, Object object, const Monitor& monitor) {
    if (HeldLock* const held = monitor.is_locked() ? LockStack::find(roots, object) : nullptr) {
        ++held->depth;
        return {&held->entry};
    }
    const bool is_held = LockEntries::settle_if_held(roots, object);
    HeldLock& held = LockStack::push(roots, object);
    if (!is_held && !try_lock_own_bias(object)) {
        identity_of(object); // so that no thread biases it while this one waits
        monitor.enter();
    }
    return {&held.entry};
}

void unlock_in_stack(HeldLock& held) {
    if (--held.depth == 0) {
        void* const object = held.object();
        const Monitor monitor{object};
        LockStack::remove(held);
        if (!LockEntries::settle_if_held(RootTable::of(held.slot), Object{address_of(object)})) {
            monitor.exit();
        }
    }
}

void unlock_in_entry(LockEntry& entry) {
    if (LockEntries::try_leave(entry)) {
        return;
    }
    const RootTable& roots = *running_thread("unlocked a monitor").core.roots;
    if (!LockEntries::is_of(roots, entry)) {
        fatal("a tenure::Synchronized ended while its thread was attached to another heap");
    }
    if (void* const pointer = LockEntries::remove(entry)) {
        const Monitor monitor{pointer};
        const Object object{address_of(pointer)};
        if (!LockEntries::settle_if_held(roots, object) &&
            LockStack::find(roots, object) == nullptr) {
            monitor.exit();
        }
    }
}

} // namespace

LockHold lock_slow(const void* object) {
    const HeapCore& core = running_thread("locked a monitor").core;
    const Object whole =
        core.memory.regions.span().contains(address_of(object)) ? object_around(object) : Object{};
    if (!whole) {
        throw std::invalid_argument{"tenure: Synchronized needs an object of the heap that this "
                                    "thread is attached to, not null or any other address"};
    }
    const Monitor monitor{pointer_to(whole.address())};
    const LockHold hold = lock_in_entry(core, whole);
    return hold.entry != nullptr ? hold : lock_in_stack(*core.roots, whole, monitor);
}

void unlock_slow(LockEntry* entry) noexcept {
    if (read_field(*entry) == listed_lock) {
        unlock_in_stack(HeldLock::around(entry));
    } else {
        unlock_in_entry(*entry);
    }
}

void* locked_object(const LockEntry* entry) {
    return read_field(*entry) == listed_lock ? HeldLock::around(entry).object()
                                             : LockEntries::object_of(*entry);
}

void drop_spare_locks() noexcept {
    LockEntries::drop_spares();
    LockStack::drop_spares();
}

} // namespace tenure::detail
