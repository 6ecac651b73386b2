// Native memory that collectors read conservatively, as they do stacks.
//
// It has no barrier, so a pointer can go from a word that is yet to be read, through a stack, to
// one that has been. So it is read only in pauses. What keeps those short is the kernel's record of
// written pages: see NativeRoots.
#pragma once

#include "native/block_census.hpp"
#include "native/native_blocks.hpp"
#include "native/range_table.hpp"
#include "native/written_pages.hpp"
#include "os/thread.hpp"

#include <span>

namespace tenure::detail {

/// All that is scanned in this process, for any heap. None of it is ever destroyed.
class ScannedMemory {
public:
    /// Null until the program first uses scanned memory. It then stays in use.
    static ScannedMemory* get() { return instance; }
    static bool is_in_use() { return instance != nullptr; }

    /// Null if the system refuses the address space. Before the caller uses the memory, it must
    /// call await_blind_handshakes().
    static ScannedMemory* start() noexcept;

    /// Runs `handshake`, which reads the stacks and no native memory, unless that is in use.
    static bool run_if_unused(Callback<void()> handshake);
    /// The caller is not a running mutator.
    static void await_blind_handshakes();

    /// For tenure::scan_native, before there is a heap or a second thread.
    void scan_whole_program();
    [[nodiscard]] bool scans_whole_program() const { return scans_whole_program_; }

    /// A number that changes whenever a block is allocated. None if any scanned memory exists now.
    static std::optional<std::uint64_t> stamp_if_empty() {
        const ScannedMemory* const memory = get();
        if (memory == nullptr) [[likely]] {
            return 0;
        }
        return memory->scans_whole_program_ ? std::nullopt : memory->census.stamp_if_empty();
    }

    /// For -Xcheck:refs. With the whole program scanned it cannot tell malloc memory from the rest.
    static bool may_contain(Address address);

    /// For a thread that attaches. With the whole program scanned, they are read until it ends.
    /// Throws std::system_error.
    static void add_own_thread_locals();

    // Around a fork.
    static void hold_for_fork();
    static void end_fork(bool is_child);

    NativeBlocks blocks;
    BlockCensus census; ///< without the blocks of operator new
    WrittenPages block_writes;
    /// Covers the whole pages of the program's own globals, if those are many.
    WrittenPages global_writes;
    RangeTable exceptions;
    RangeTable thread_locals;

private:
    explicit ScannedMemory(std::size_t reserved_bytes) : blocks{reserved_bytes} {
        block_writes.cover(blocks.addresses().memory());
    }

    template <class Visit>
    void for_each_own_thread_local(Visit visit) const;
    static void remove_own_thread_locals(void* hook);
    void find_thread_locals();

    static constinit inline std::atomic<ScannedMemory*> instance{nullptr};

    bool scans_whole_program_ = false;
    /// Each module's, as offsets from one of ours. They are the same in every thread.
    MappedVector<Span> thread_local_offsets_;
    os::ThreadExitHook at_thread_exit_{remove_own_thread_locals};
};

} // namespace tenure::detail
