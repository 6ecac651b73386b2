// Trees whose nodes have destructors, beside std::shared_ptr. TENURE_OPTIONS chooses the collector.
// A round ends only when the destructor of every node that it made has run.

#include "paired_rounds.hpp"

#include <tenure/tenure.hpp>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <string>

namespace {

constexpr std::size_t nodes_in_round = std::size_t{1} << 21;

/// Each thread that runs destructors counts in a cache line of its own, with no locked instruction,
/// so that counting adds little to either side.
class DestructorCount {
public:
    static void add_one() {
        thread_local std::atomic<std::size_t>* own = nullptr;
        if (own == nullptr) {
            own = &lines.at(lines_taken++).count;
        }
        // Relaxed: this thread is the only writer, and run_finalizers() orders the reader.
        own->store(own->load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

    static std::size_t total() {
        std::size_t sum = 0;
        for (const Line& line : lines) {
            sum += line.count;
        }
        return sum;
    }

private:
    struct alignas(64) Line {
        std::atomic<std::size_t> count;
    };

    static inline std::array<Line, 256> lines;
    static inline std::atomic<std::size_t> lines_taken;
};

struct Counted {
    Counted() = default;
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted() { DestructorCount::add_one(); }
};

/// Too long to fit inside the std::string, so its destructor calls free.
struct CountedText {
    Counted counted;
    std::string text = std::string(40, 'x');
};

template <class Payload>
struct ManagedNode {
    tenure::Ref<ManagedNode> left, right;
    Payload payload;
    using Fields = tenure::Fields<ManagedNode, &ManagedNode::left, &ManagedNode::right>;

    static ManagedNode* make() { return tenure::make<ManagedNode>(); }
};

template <class Payload>
struct SharedNode {
    std::shared_ptr<SharedNode> left, right;
    Payload payload;

    static std::shared_ptr<SharedNode> make() { return std::make_shared<SharedNode>(); }
};

template <class Node>
auto make_tree(unsigned depth) -> decltype(Node::make()) {
    auto node = Node::make();
    if (depth > 1) {
        node->left = make_tree<Node>(depth - 1);
        node->right = make_tree<Node>(depth - 1);
    }
    return node;
}

template <class Node>
__attribute__((noinline)) void make_and_drop(std::size_t trees, unsigned depth) {
    for (std::size_t i = 0; i < trees; ++i) {
        const auto tree = make_tree<Node>(depth);
        bench::use(&*tree);
    }
}

template <class Payload>
void compare_trees(tenure::Heap& heap, const char* name, unsigned depth) {
    const std::size_t trees = nodes_in_round >> depth;
    const std::size_t nodes = trees * ((std::size_t{1} << depth) - 1);
    const auto all_destroyed = [nodes](auto work) {
        return [nodes, work] {
            const std::size_t before = DestructorCount::total();
            work();
            if (const std::size_t ran = DestructorCount::total() - before; ran != nodes) {
                fmt::print(stderr, "{} destructors ran for {} nodes\n", ran, nodes);
                std::abort();
            }
        };
    };
    bench::compare(fmt::format("{}, depth {}", name, depth), nodes, all_destroyed([&] {
                       make_and_drop<ManagedNode<Payload>>(trees, depth);
                       heap.collect(tenure::Stacks::ignore);
                       heap.run_finalizers();
                   }),
                   all_destroyed([&] { make_and_drop<SharedNode<Payload>>(trees, depth); }));
}

} // namespace

int main() {
    tenure::Heap heap{"-Xms64m -Xmx64m"};
    bench::print_heading("std::shared_ptr");
    for (const unsigned depth : {8, 16}) {
        compare_trees<Counted>(heap, "A destructor that counts", depth);
        compare_trees<CountedText>(heap, "A std::string of 40 bytes", depth);
    }
}
