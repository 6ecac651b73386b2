#pragma once

#include "os/interruption.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::detail {

/// The words of one thread's stack and registers that may point into the heap.
class StackSnapshot {
public:
    explicit StackSnapshot(Span heap) : heap_{heap.start, heap.end + 1} {}

    /// Replaces the snapshot with one of the calling thread, which runs on `fiber`, or on its own
    /// stack if that is null. In a signal handler, `interruption` is the code that was stopped.
    void take(const Span* fiber, const os::Interruption* interruption);

    void add(std::span<const Address> words) { words_.append(words); }
    void clear() { words_.clear(); }
    [[nodiscard]] std::span<const Address> words() const { return words_; }

    /// Whether the thread may have been running in a local array, with live frames beneath it.
    [[nodiscard]] bool may_be_nested() const { return may_be_nested_; }

private:
    void scan_from_here(const Span* fiber);
    void scan_frames(const Span* fiber, Address lowest);
    /// As StackReader::read().
    bool scan(Span memory, void* fake_stack);
    void scan_registers(const os::Interruption& interruption);

    Span heap_; ///< includes the address just past the last object
    MappedVector<Address> words_;
    bool is_on_fiber_ = false;
    bool may_be_nested_ = false;
};

/// Whether `address` is in a local variable of the calling thread.
bool is_local(Span stack, Address address);

} // namespace tenure::detail
