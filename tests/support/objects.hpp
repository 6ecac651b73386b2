#pragma once

#include <tenure/tenure.hpp>

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

// Managed objects for tests, and ways to see what a collector did with them.

namespace tenure::test {

inline constexpr std::size_t kb = 1024;
inline constexpr std::size_t mb = 1024 * kb;

struct Node {
    long value = 0;
    Ref<Node> next{};
    using Fields = tenure::Fields<Node, &Node::next>;
};

/// With its header.
inline constexpr std::size_t node_bytes = sizeof(Node) + 8;

/// Counts its own destruction.
class Mortal {
public:
    explicit Mortal(std::atomic<int>& deaths) : deaths_{deaths} {}
    ~Mortal() { ++deaths_; }
    Mortal(const Mortal&) = delete;
    Mortal& operator=(const Mortal&) = delete;
    using Fields = tenure::Fields<Mortal>;

private:
    std::atomic<int>& deaths_;
};

/// Allocates about `bytes` of small dead objects, none of them all zeros.
void make_garbage(std::size_t bytes);

/// A list with the values `length` down to 1, and `gap_bytes` of garbage before each node.
Node* make_list(std::size_t length, std::size_t gap_bytes = 0);
bool is_list(const Node* head, std::size_t length);

using Blocks = std::vector<Root<void>>;

/// Live data arrays of `bytes` in all. Far cheaper than a list under ThreadSanitizer.
Blocks hold(std::size_t bytes, std::size_t block_bytes = kb);

/// Collects both generations and makes garbage in the memory that they free, so that a pointer that
/// a collector has missed no longer reads what it did.
void churn(Heap& heap, Stacks stacks = Stacks::scan);

/// Frees all that no Root reaches, objects with destructors too. Invalidates plain pointers.
void reclaim(Heap& heap);

/// An address in a form that pins nothing.
enum class Address : std::uintptr_t {};
Address address_of(const void* pointer);
void* pointer_to(Address address);

/// Overwrites the dead part of this thread's stack, where stale pointers would pin objects.
void scrub_stack();

/// The same pointer, but the optimiser cannot tell, and so cannot keep another in its place.
template <class T>
T* opaque(T* pointer) {
    asm volatile("" : "+r"(pointer));
    return pointer;
}

/// Calls `function` in a frame of its own, so that what it points to leaves no trace in this one.
template <class Function>
__attribute__((noinline)) auto out_of_line(Function function) {
    return function();
}

template <class Function>
std::jthread attached_thread(Heap& heap, Function function) {
    return std::jthread{[&heap, function = std::move(function)]() mutable {
        const Attach attach{heap};
        function();
    }};
}

} // namespace tenure::test
