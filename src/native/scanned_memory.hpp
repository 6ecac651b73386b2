// Native memory that collectors read conservatively, as they do stacks.
//
// It has no barrier, so a pointer can go from a word that is yet to be read, through a stack, to
// one that has been. So it is read only in pauses. What keeps those short is the kernel's record of
// written pages: see NativeRoots.
#pragma once

#include "native/exception_table.hpp"
#include "native/native_blocks.hpp"
#include "native/written_pages.hpp"

#include <span>

namespace tenure::detail {

/// All that is scanned in this process, for any heap. None of it is ever destroyed.
class ScannedMemory {
public:
    /// The thread-local variables of one module, which are at the same place in every thread.
    struct ThreadLocals {
        [[nodiscard]] Span of_caller() const;
        Address offset;
        std::size_t bytes;
    };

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

    /// For -Xcheck:refs. With the whole program scanned it cannot tell malloc memory from the rest.
    static bool may_contain(Address address);

    static std::span<const ThreadLocals> thread_locals();

    // Around a fork. In between, the caller may use operator new.
    static void hold_for_fork();
    static void end_fork(bool is_child);

    NativeBlocks blocks;
    WrittenPages block_writes;
    /// Covers the whole pages of the program's own globals, if those are many.
    WrittenPages global_writes;
    ExceptionTable exceptions;

private:
    explicit ScannedMemory(std::size_t reserved_bytes) : blocks{reserved_bytes} {
        block_writes.cover(blocks.addresses().memory());
    }

    template <class Visit>
    static void for_each_lock(Visit visit);

    static constinit inline std::atomic<ScannedMemory*> instance{nullptr};

    bool scans_whole_program_ = false;
    MappedVector<ThreadLocals> thread_locals_;
};

} // namespace tenure::detail
