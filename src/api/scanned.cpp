#include <tenure/scanned.hpp>

#include "native/scanned_memory.hpp"
#include "native/thread_cache.hpp"
#include "os/fatal.hpp"
#include "os/thread.hpp"
#include "threads/attachments.hpp"

#include <cstdlib>
#include <cstring>

namespace tenure::detail {

namespace {

using blocks::size_classes;

/// Copies of NativeBlocks's, which save the fast path two loads. Each thread reads them only after
/// it has seen the flag, or for memory that such a thread has given it.
constinit blocks::BlockAddresses scanned_addresses;
constinit const std::uint8_t* scanned_classes = nullptr;
constinit std::atomic<bool> is_scanned_memory_ready{false};

ScannedMemory* ready_scanned_memory() {
    if (is_scanned_memory_ready) [[likely]] {
        return ScannedMemory::get();
    }
    const Suspension suspension;
    ScannedMemory* const memory = ScannedMemory::start();
    if (memory != nullptr) {
        ScannedMemory::await_blind_handshakes();
        static constinit ShortLock publishing;
        const std::lock_guard lock{publishing};
        if (!is_scanned_memory_ready) {
            scanned_classes = memory->blocks.classes();
            scanned_addresses = memory->blocks.addresses();
            is_scanned_memory_ready = true;
        }
    }
    return memory;
}

/// How many slots go between a thread and the spans at once. A thread keeps at most twice that.
std::size_t batch_for(unsigned size_class) {
    return std::clamp<std::size_t>(32 * kib / size_classes[size_class].bytes, 2, 128);
}

constinit thread_local bool has_ended_cache __attribute__((tls_model("initial-exec"))) = false;

void end_thread_cache(void* /*hook*/) {
    has_ended_cache = true;
    ThreadCache* const cache = std::exchange(own_thread_cache, &no_thread_cache);
    for (unsigned size_class = 0; size_class < cache->lists.size(); ++size_class) {
        ScannedMemory::get()->blocks.give_back(size_class, cache->lists[size_class].first);
    }
    std::free(cache);
}

__attribute__((init_priority(101))) constinit os::ThreadExitHook at_end_of_cache{end_thread_cache};

/// Null for a thread that is ending, or for which there is no memory.
ThreadCache::List* cached_list(unsigned size_class) {
    if (own_thread_cache == &no_thread_cache) {
        void* const memory = has_ended_cache || UnscannedScope::is_open()
                                 ? nullptr
                                 : std::malloc(sizeof(ThreadCache));
        if (memory == nullptr) {
            return nullptr;
        }
        try {
            const UnscannedScope unscanned;
            at_end_of_cache.enable();
        } catch (const std::exception&) {
            std::free(memory);
            return nullptr;
        }
        own_thread_cache = new (memory) ThreadCache;
        for (unsigned each = 0; each < blocks::size_class_count; ++each) {
            own_thread_cache->lists[each].room = 2 * batch_for(each);
        }
    }
    return &own_thread_cache->lists[size_class];
}

__attribute__((noinline)) void* allocate_scanned_slowly(std::size_t bytes, std::size_t alignment) {
    if (UnscannedScope::is_open()) {
        void* memory = nullptr;
        return posix_memalign(&memory, std::max(alignment, scanned_alignment),
                              std::max<std::size_t>(bytes, 1)) == 0
                   ? memory
                   : nullptr;
    }
    ScannedMemory* const memory = ready_scanned_memory();
    if (memory == nullptr) {
        return nullptr;
    }
    if (bytes > blocks::largest_small_bytes || alignment > blocks::block_bytes) {
        return memory->blocks.allocate_large(bytes, alignment);
    }
    // A span starts on a block, so a slot whose size is a power of two is aligned to that.
    const unsigned size_class = blocks::class_for(
        alignment > scanned_alignment ? std::bit_ceil(std::max(bytes, alignment)) : bytes);
    ThreadCache::List* const list = cached_list(size_class);
    if (list == nullptr) {
        return memory->blocks.take(size_class, 1).first;
    }
    if (list->first == nullptr) {
        const NativeBlocks::Chain chain = memory->blocks.take(size_class, batch_for(size_class));
        if (chain.first == nullptr) {
            return nullptr;
        }
        list->first = chain.first;
        list->room -= chain.count;
    }
    ++list->room;
    return std::exchange(list->first, NativeBlocks::link(list->first));
}

__attribute__((noinline)) void free_cleared_slot(void* slot, unsigned size_class) {
    NativeBlocks& spans = ScannedMemory::get()->blocks;
    ThreadCache::List* const list = cached_list(size_class);
    if (list == nullptr) {
        NativeBlocks::link(slot) = nullptr;
        spans.give_back(size_class, slot);
        return;
    }
    if (list->room == 0) {
        void* const batch = list->first;
        void* last = batch;
        for (list->room = 1; list->room < batch_for(size_class); ++list->room) {
            last = NativeBlocks::link(last);
        }
        list->first = std::exchange(NativeBlocks::link(last), nullptr);
        spans.give_back(size_class, batch);
    }
    --list->room;
    NativeBlocks::link(slot) = std::exchange(list->first, slot);
}

TENURE_INLINE void keep_cleared_slot(void* slot, unsigned size_class) {
    ThreadCache::List& list = own_thread_cache->lists[size_class];
    if (list.room == 0) [[unlikely]] {
        return free_cleared_slot(slot, size_class);
    }
    --list.room;
    NativeBlocks::link(slot) = std::exchange(list.first, slot);
}

__attribute__((noinline)) void free_larger(void* memory, std::size_t bytes, unsigned size_class) {
    if (size_class == blocks::large_class) {
        return ScannedMemory::get()->blocks.free_large(memory, bytes);
    }
    std::memset(memory, 0, std::min<std::size_t>(bytes, size_classes[size_class].bytes));
    keep_cleared_slot(memory, size_class);
}

void end_exception(void* exception) {
    RangeTable& exceptions = ScannedMemory::get()->exceptions;
    if (const ExceptionDestructor own = exceptions.find(address_of(exception))->destructor) {
        own(exception);
    }
    exceptions.remove(address_of(exception));
}

} // namespace

void* allocate_scanned(std::size_t bytes) noexcept {
    if (bytes <= blocks::largest_small_bytes) [[likely]] {
        ThreadCache::List& list = own_thread_cache->lists[blocks::class_for(bytes)];
        if (list.first != nullptr) [[likely]] {
            ++list.room;
            return std::exchange(list.first, NativeBlocks::link(list.first));
        }
    }
    return allocate_scanned_slowly(bytes, scanned_alignment);
}

void* allocate_scanned(std::size_t bytes, std::size_t alignment) noexcept {
    return allocate_scanned_slowly(bytes, alignment);
}

// It is cleared, so that neither it nor its next owner keeps anything alive.
void free_scanned(void* memory, std::size_t bytes) noexcept {
    if (!scanned_addresses.contains(address_of(memory))) [[unlikely]] {
        return std::free(memory); // null, or from an UnscannedScope
    }
    const unsigned size_class =
        scanned_classes[scanned_addresses.block_of(address_of(memory))] - 1U;
    constexpr unsigned classes_cleared_inline = 4;
    if (size_class >= classes_cleared_inline) {
        if (size_class > blocks::large_class) [[unlikely]] {
            fatal("the scanned memory at %p was freed twice, or never allocated", memory);
        }
        return free_larger(memory, bytes, size_class);
    }
    // Four stores, some of which overlap, cover each of those sizes with no branch.
    const std::size_t last = size_class * blocks::granule_bytes;
    for (const std::size_t offset : {std::size_t{0}, align_down(last / 2, blocks::granule_bytes),
                                     align_up(last / 2, blocks::granule_bytes), last}) {
        std::memset(static_cast<char*>(memory) + offset, 0, blocks::granule_bytes);
    }
    keep_cleared_slot(memory, size_class);
}

void* allocate_counted(std::size_t bytes, std::size_t alignment) {
    void* const memory = alignment <= scanned_alignment ? allocate_scanned(bytes)
                                                        : allocate_scanned(bytes, alignment);
    if (memory == nullptr) {
        throw std::bad_alloc{};
    }
    if (scanned_addresses.contains(address_of(memory))) {
        ScannedMemory::get()->census.count_allocation();
    }
    return memory;
}

void free_counted(void* memory, std::size_t bytes) noexcept {
    const bool was_counted = scanned_addresses.contains(address_of(memory));
    free_scanned(memory, bytes);
    if (was_counted) {
        ScannedMemory::get()->census.count_release();
    }
}

void scan_whole_program() noexcept {
    ScannedMemory* const memory = ready_scanned_memory();
    if (memory == nullptr) {
        fatal("cannot reserve address space for scanned native memory: is `ulimit -v` too low?");
    }
    memory->scan_whole_program();
}

void watch_exception(void* exception, std::size_t bytes) noexcept {
    if (ScannedMemory* const memory = ScannedMemory::get()) {
        memory->exceptions.add(address_of(exception), bytes);
    }
}

ExceptionDestructor adopt_exception(void* exception, ExceptionDestructor own) noexcept {
    ScannedMemory* const memory = ScannedMemory::get();
    RangeTable::Entry* const entry =
        memory == nullptr ? nullptr : memory->exceptions.find(address_of(exception));
    if (entry == nullptr || own == end_exception) {
        return own;
    }
    entry->destructor = own;
    return end_exception;
}

void forget_exception(void* exception) noexcept {
    if (ScannedMemory* const memory = ScannedMemory::get()) {
        memory->exceptions.remove(address_of(exception));
    }
}

} // namespace tenure::detail
