#include "native/scanned_memory.hpp"

#include "native/thread_cache.hpp"
#include "os/machine.hpp"
#include "os/modules.hpp"

#include <mutex>

namespace tenure::detail {

namespace {

constinit ShortLock scanned_memory_start;
constinit std::atomic<unsigned> blind_handshakes{0};

Address thread_local_anchor() { return address_of(&own_thread_cache); }

} // namespace

Span ScannedMemory::ThreadLocals::of_caller() const {
    const Address start = thread_local_anchor() + offset;
    return {start, start + bytes};
}

ScannedMemory* ScannedMemory::start() noexcept {
    const UnscannedScope unscanned;
    const std::lock_guard lock{scanned_memory_start};
    if (instance == nullptr) {
        const int callers_errno = errno;
        try {
            // Twice the memory leaves room for swap, and for the gaps between large allocations.
            const std::size_t bytes = std::min(2 * os::physical_memory(),
                                               os::spare_address_space().value_or(SIZE_MAX) / 4);
            instance = new ScannedMemory{align_up(bytes, 32 * mib)};
        } catch (const std::exception&) {
            return nullptr;
        }
        errno = callers_errno;
    }
    return instance;
}

bool ScannedMemory::run_if_unused(Callback<void()> handshake) {
    ++blind_handshakes;
    const bool is_unused = !is_in_use();
    if (is_unused) {
        handshake();
    }
    --blind_handshakes;
    return is_unused;
}

// A thread that had yet to answer one could otherwise move a pointer from its stack to that memory.
void ScannedMemory::await_blind_handshakes() {
    for (os::Backoff backoff; blind_handshakes != 0;) {
        backoff.wait();
    }
}

void ScannedMemory::scan_whole_program() {
    if (std::exchange(scans_whole_program_, true)) {
        return;
    }
    os::for_each_thread_local_block([this](Span block) {
        const Address start = align_up(block.start, word_bytes);
        thread_locals_.push_back({start - thread_local_anchor(), minus_or_zero(block.end, start)});
    });
    // A library's may be unloaded, so only the program's own can be tracked.
    os::for_each_writable_segment([this](os::Segment segment) {
        const Span pages = os::pages_inside(segment.memory);
        if (*segment.file == 0 && pages.size() > std::max(global_writes.memory().size(), mib)) {
            global_writes.cover(pages);
        }
    });
}

bool ScannedMemory::may_contain(Address address) {
    const ScannedMemory* const memory = get();
    return memory != nullptr &&
           (memory->scans_whole_program_ || memory->blocks.addresses().contains(address));
}

std::span<const ScannedMemory::ThreadLocals> ScannedMemory::thread_locals() {
    const ScannedMemory* const memory = get();
    return memory == nullptr ? std::span<const ThreadLocals>{} : memory->thread_locals_;
}

template <class Visit>
void ScannedMemory::for_each_lock(Visit visit) {
    if (ScannedMemory* const memory = get()) {
        visit(memory->block_writes.lock);
        visit(memory->global_writes.lock);
        memory->blocks.for_each_lock(visit);
    }
}

void ScannedMemory::hold_for_fork() {
    scanned_memory_start.lock();
    for_each_lock([](ShortLock& lock) { lock.lock(); });
    ShortLock::is_forking = true;
}

void ScannedMemory::end_fork(bool is_child) {
    if (ScannedMemory* const memory = get(); memory != nullptr && is_child) {
        memory->block_writes.note_fork();
        memory->global_writes.note_fork();
    }
    ShortLock::is_forking = false;
    for_each_lock([](ShortLock& lock) { lock.unlock(); });
    scanned_memory_start.unlock();
}

} // namespace tenure::detail
