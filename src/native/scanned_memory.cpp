#include "native/scanned_memory.hpp"

#include "native/thread_cache.hpp"
#include "os/machine.hpp"
#include "os/modules.hpp"

#include <tenure/detail/thread_block.hpp>

#include <mutex>

namespace tenure::detail {

namespace {

constinit ShortLock scanned_memory_start;
constinit std::atomic<unsigned> blind_handshakes{0};

constinit thread_local bool has_added_thread_locals __attribute__((tls_model("initial-exec"))) =
    false;

Address thread_local_anchor() { return address_of(&own_thread_cache); }

} // namespace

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
    find_thread_locals();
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

// Those of the modules that were loaded at the start lie together. Any other's are in malloc
// memory, which each thread gets when it first uses them.
void ScannedMemory::find_thread_locals() {
    std::size_t reach = 64 * kib;
    os::for_each_thread_local_block([&](Span block) { reach += block.size(); });
    const Address anchor = thread_local_anchor();
    const auto add = [&](Span part) {
        if (part.start < part.end) {
            thread_local_offsets_.push_back({part.start - anchor, part.end - anchor});
        }
    };
    os::for_each_thread_local_block([&](Span block) {
        // The thread block points at the last object that was made.
        if (block.contains(address_of(&thread_block))) {
            add({block.start, address_of(&thread_block)});
            add({address_of(&thread_block + 1), block.end});
        } else if (Span{anchor - reach, anchor + reach}.contains(block.start)) {
            add(block);
        }
    });
}

template <class Visit>
void ScannedMemory::for_each_own_thread_local(Visit visit) const {
    for (const Span offsets : thread_local_offsets_) {
        visit(thread_local_anchor() + offsets.start, offsets.size());
    }
}

void ScannedMemory::add_own_thread_locals() {
    ScannedMemory* const memory = get();
    if (memory != nullptr && memory->scans_whole_program_ && !has_added_thread_locals) {
        memory->at_thread_exit_.enable();
        has_added_thread_locals = true;
        memory->for_each_own_thread_local(
            [&](Address start, std::size_t bytes) { memory->thread_locals.add(start, bytes); });
    }
}

void ScannedMemory::remove_own_thread_locals(void* /*hook*/) {
    has_added_thread_locals = false;
    get()->for_each_own_thread_local(
        [](Address start, std::size_t /*bytes*/) { get()->thread_locals.remove(start); });
}

void ScannedMemory::hold_for_fork() {
    scanned_memory_start.lock();
    if (ScannedMemory* const memory = get()) {
        memory->block_writes.lock.lock();
        memory->global_writes.lock.lock();
    }
}

void ScannedMemory::end_fork(bool is_child) {
    if (ScannedMemory* const memory = get()) {
        if (is_child) {
            memory->blocks.note_fork();
            memory->block_writes.note_fork();
            memory->global_writes.note_fork();
            // The C library may unmap the stacks of the threads that were left behind.
            memory->thread_locals.clear();
            if (std::exchange(has_added_thread_locals, false)) {
                add_own_thread_locals();
            }
        }
        memory->global_writes.lock.unlock();
        memory->block_writes.lock.unlock();
    }
    scanned_memory_start.unlock();
}

} // namespace tenure::detail
