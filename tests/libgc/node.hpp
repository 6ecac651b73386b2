#pragma once

#include "shape.hpp"

#include <atomic>
#include <memory>
#include <span>
#include <vector>

// The random mutator's objects, each with its shadow outside the heap. What finds damage throws.

namespace tenure::test {

struct FinalizerCounts {
    std::atomic<std::size_t> registered{0};
    std::atomic<std::size_t> run{0};
    std::atomic<std::size_t> found_damage{0};
};

FinalizerCounts& finalizer_counts();

/// The shadow of one object. Exactly one slot points to each, so the graph is a forest, and a
/// collector that misses a single store loses something.
class Node {
public:
    /// Allocates an object of a random shape. `held` keeps it until the caller has stored it.
    Node(std::mt19937_64& random, void* volatile& held);
    explicit Node(std::span<void*> roots);
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    /// Touches the object only if it is uncollectable, to free it.
    ~Node();

    [[nodiscard]] void* object() const { return GC_REVEAL_POINTER(hidden_); }
    [[nodiscard]] void* volatile& slot(std::size_t index) const;
    [[nodiscard]] Shape shape() const { return shape_; }

    /// Compares the object, which must be reachable, with this shadow.
    void verify() const;

    /// With GC_realloc, if the shape allows. `holder` is the slot that points to the object.
    void resize(std::mt19937_64& random, void* volatile& holder);
    /// With GC_free, if the shape allows.
    void free();

    template <class Visit>
    void for_each_in_tree(Visit&& visit) {
        visit(*this);
        for (const std::unique_ptr<Node>& child : children) {
            if (child != nullptr) {
                child->for_each_in_tree(visit);
            }
        }
    }

    std::vector<std::unique_ptr<Node>> children; ///< by slot
    Node* parent = nullptr;
    std::size_t slot_in_parent = 0;
    std::size_t rank = 0; ///< in its thread's list of nodes

private:
    void add_finalizer(void* fresh);
    void remove_link();
    void require(bool condition, const char* problem) const;

    Shape shape_;
    Layout layout_;
    GC_hidden_pointer hidden_ = 0; // so that handling a shadow leaves no pointer on the stack
    void** table_ = nullptr;       // the slots of Shape::external
    std::shared_ptr<std::atomic<bool>> finalized_;
    void* link_ = nullptr; // shows a loss at once, without waiting for the memory to be reused
    int (*unregister_link_)(void**) = nullptr;
};

} // namespace tenure::test
