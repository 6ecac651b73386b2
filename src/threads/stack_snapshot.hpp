#pragma once

#include "os/mapped_vector.hpp"

namespace tenure::detail {

/// The words of one thread's stack and registers that may point into the heap.
class StackSnapshot {
public:
    explicit StackSnapshot(Span heap) : heap_{heap.start, heap.end + 1} {}

    /// Replaces the snapshot with one of the calling thread. `interrupted` holds the registers of a
    /// thread that a signal has stopped at an arbitrary instruction.
    void take(Span stack, std::span<const Address> interrupted);

    void add(std::span<const Address> words) { words_.append(words); }
    void clear() { words_.clear(); }
    [[nodiscard]] std::span<const Address> words() const { return words_; }

private:
    void scan_frames(Span stack);
    void scan(Span memory, void* fake_stack);
    void consider(Address word);

    Span heap_; ///< includes the address just past the last object
    MappedVector<Address> words_;
};

/// Whether `address` is in a local variable of the calling thread.
bool is_local(Span stack, Address address);

} // namespace tenure::detail
