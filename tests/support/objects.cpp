#include "support/objects.hpp"

#include <array>
#include <cstring>

namespace tenure::test {

void make_garbage(std::size_t bytes) {
    struct Litter {
        std::array<long, 7> words{-1, -1, -1, -1, -1, -1, -1};
    };
    for (std::size_t made = 0; made < bytes; made += sizeof(Litter) + 8) {
        opaque(make<Litter>());
    }
}

Node* make_list(std::size_t length, std::size_t gap_bytes) {
    Node* head = nullptr;
    for (std::size_t value = 1; value <= length; ++value) {
        make_garbage(gap_bytes);
        head = make<Node>(static_cast<long>(value), head);
    }
    return head;
}

bool is_list(const Node* head, std::size_t length) {
    auto expected = static_cast<long>(length);
    for (; head != nullptr && head->value == expected; head = head->next) {
        --expected;
    }
    return head == nullptr && expected == 0;
}

Blocks hold(std::size_t bytes, std::size_t block_bytes) {
    Blocks blocks(bytes / block_bytes);
    for (Root<void>& block : blocks) {
        Array<char>* const array = make_array<char>(block_bytes);
        std::memset(array->data(), 'x', block_bytes);
        block = array;
    }
    return blocks;
}

void churn(Heap& heap, Stacks stacks) {
    constexpr std::size_t litter_bytes = 256 * kb;
    make_garbage(litter_bytes);
    heap.collect_young(stacks);
    make_garbage(litter_bytes);
    heap.collect(stacks);
    make_garbage(litter_bytes);
}

void reclaim(Heap& heap) {
    heap.collect(Stacks::ignore);
    heap.run_finalizers();
    heap.collect(Stacks::ignore);
}

__attribute__((noinline)) Address address_of(const void* pointer) {
    return Address{~reinterpret_cast<std::uintptr_t>(pointer)};
}

__attribute__((noinline)) void* pointer_to(Address address) {
    return reinterpret_cast<void*>(~static_cast<std::uintptr_t>(address));
}

__attribute__((noinline, no_sanitize("address"))) void scrub_stack() {
    std::array<char, 32 * kb> dead_frames;
    explicit_bzero(dead_frames.data(), dead_frames.size());
}

} // namespace tenure::test
