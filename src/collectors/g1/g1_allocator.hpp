#pragma once

#include "collectors/generational/generational_heap.hpp"

namespace tenure::detail {

/// Allocates as Generations does, and gives each humongous object a remembered set, with which a
/// young pause can find it dead.
class G1Allocator final : public Allocator {
public:
    explicit G1Allocator(GenerationalHeap& heap)
        : generations_{heap.generations}, memory_{heap.core.memory} {}

    Space& space_for(HeapThread& thread, RegionKind kind) override {
        return generations_.space_for(thread, kind);
    }

    Span take(Space& space, std::size_t least, std::size_t wanted) override {
        return generations_.take(space, least, wanted);
    }

    Object take_humongous(HeapThread& thread, std::size_t bytes) override {
        // An array that more cards point to is unlikely to die young, and is left to a marking.
        constexpr std::uint32_t max_cards = 1024;
        const Object object = generations_.take_humongous(thread, bytes);
        if (object) {
            memory_.sets.watch(memory_.regions.index_of(object.address()), max_cards);
        }
        return object;
    }

    [[nodiscard]] std::size_t eden_bytes() const override { return generations_.eden_bytes(); }

private:
    Generations& generations_;
    HeapMemory& memory_;
};

} // namespace tenure::detail
