#include "monitors/lock_owner.hpp"

#include "native/thread_cache.hpp"
#include "os/fatal.hpp"
#include "os/futex.hpp"
#include "os/process_barrier.hpp"
#include "os/rules.hpp"

namespace tenure::detail {
namespace {

constinit std::atomic<LockOwner*> first_lock_owner{nullptr};

/// No key is used twice, so one that has been retired can be replaced without a handshake.
constinit std::atomic<std::uint32_t> next_bias_key{first_bias_key};

/// Retiring stops here. That leaves more keys for new records than Linux allows threads.
constexpr std::uint32_t last_key_for_retiring = 0xFEB0'0000;

} // namespace

LockOwner::Guard::Guard(LockOwner& owner) : owner_{owner} {
    TENURE_RULE(read_field(thread_block.busy), "a thread is Uninterrupted while it has a Guard");
    if (!owner.is_guarded_.exchange(true)) [[likely]] {
        return;
    }
    const bool is_own = &owner == claimed;
    if (is_own) {
        owner.awaits_guard_ = true;
    }
    for (os::Backoff backoff; owner.is_guarded_ || owner.is_guarded_.exchange(true);) {
        backoff.wait();
    }
    if (is_own) {
        owner.awaits_guard_ = false;
    }
}

// The first few are static, so that a plug-in that is unloaded leaves none behind.
LockOwner& LockOwner::make() {
    static constinit std::array<LockOwner, 64> first_records;
    static constinit std::atomic<std::size_t> made{0};
    if (const std::size_t index = made++; index < first_records.size()) {
        return first_records[index];
    }
    const UnscannedScope unscanned;
    return *new LockOwner;
}

void LockOwner::claim() {
    for (LockOwner* owner = first_lock_owner; owner != nullptr; owner = owner->next_) {
        if (!owner->is_claimed_ && !owner->is_claimed_.exchange(true)) {
            claimed = owner;
            return;
        }
    }
    claimed = &make();
    claimed->key_ = next_bias_key++;
    claimed->is_claimed_ = true;
    claimed->next_ = first_lock_owner;
    while (!first_lock_owner.compare_exchange_weak(claimed->next_, claimed)) {
    }
}

void LockOwner::give_back() { std::exchange(claimed, nullptr)->is_claimed_ = false; }

LockOwner* LockOwner::with_key(std::uint32_t key) {
    // A consumer may meet a whole queue of objects with one retired key.
    static constinit thread_local std::uint32_t last_retired = 0;
    if (key == last_retired) {
        return nullptr;
    }
    for (LockOwner* owner = first_lock_owner; owner != nullptr; owner = owner->next_) {
        if (owner->key_ == key) {
            return owner;
        }
    }
    last_retired = key;
    return nullptr;
}

// Every inline path is closed by now, since the fork had each attached thread check in. The records
// of the threads that are gone stay claimed, so what those threads held stays locked.
void LockOwner::forget_guards() {
    for (LockOwner* owner = first_lock_owner; owner != nullptr; owner = owner->next_) {
        owner->is_guarded_ = false;
    }
}

void LockOwner::open(InlineLocks& locks) {
    open_locks_ = &locks;
    // In a heap without biases it must equal no hash field, nor the data before a member.
    const std::uint64_t unmatched = locks.biased_groups == nullptr ? 2 * InlineLocks::closed : 0;
    write_field(locks.key, key_ | unmatched);
}

// A thread that is inside Blocking, dozing, parked, detached or gone closed its path as it left.
void LockOwner::handshake() {
    if (open_locks_ == nullptr) {
        return;
    }
    if (this == claimed) {
        write_field(open_locks_->key, InlineLocks::closed);
    } else {
        __atomic_store_n(&open_locks_->key, InlineLocks::closed, __ATOMIC_SEQ_CST);
        await_fence();
    }
    record_biased_locks();
    open_locks_ = nullptr;
}

// After a fence on the owner's side, an entry that it wrote earlier is visible here, and after one
// that it writes later it finds its key closed. An owner that is busy with monitors answers by
// itself. For any other the kernel runs the fence, so it need not be awake or have a processor.
void LockOwner::await_fence() const {
    constexpr unsigned patience = 32; // in spin hints: less than the system call takes
    for (unsigned spent = 0; spent < patience; ++spent) {
        if (awaits_guard_) {
            return;
        }
        os::spin_hint();
    }
    if (!os::run_process_barrier()) {
        fatal("the system has begun to refuse membarrier(), which -XX:+UseBiasedLocking needs");
    }
}

// The addresses are current, in whichever heap: the owner has not checked in since it wrote them,
// and cannot without the Guard.
void LockOwner::record_biased_locks() {
    for (std::size_t index = 0; index < InlineLocks::capacity; ++index) {
        // Acquire pairs with the release in write_entry().
        const LockEntry entry = __atomic_load_n(&open_locks_->entries[index], __ATOMIC_ACQUIRE);
        if (entry != 0 && (entry & lock_kind_mask) == biased_lock) {
            Object{entry}.set_flag(Header::locked_bit);
            recorded_[index] = entry;
        }
    }
}

void LockOwner::retire_key() {
    TENURE_RULE(open_locks_ == nullptr, "a key is retired only while the inline path is closed");
    if (next_bias_key < last_key_for_retiring) {
        key_ = next_bias_key++;
    }
}

} // namespace tenure::detail
