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

/// Past 15 bytes the text does not fit inside the std::string, so its destructor calls free.
template <std::size_t Bytes>
struct CountedText {
    Counted counted;
    std::string text = std::string(Bytes, 'x');
};

struct Interface {
    virtual ~Interface() = default;
};

struct CountedVirtual : Interface {
    Counted counted;
};

struct Skipped : Interface {};

struct Uncopyable {
    std::atomic<int> number;
};

struct Plain {
    const void* as_large_as_a_table_pointer;
};

template <class Payload>
struct ManagedNode : Payload {
    tenure::Ref<ManagedNode> left, right;
    using Fields = tenure::Fields<ManagedNode, &ManagedNode::left, &ManagedNode::right>;

    static ManagedNode* make() { return tenure::make<ManagedNode>(); }
};

} // namespace

template <>
inline constexpr bool tenure::skip_destructor<ManagedNode<Skipped>> = true;

namespace {

template <class Payload>
struct SharedNode : Payload {
    std::shared_ptr<SharedNode> left, right;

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
void compare_trees(tenure::Heap& heap, const char* name, unsigned depth, bool counts = true) {
    const std::size_t trees = nodes_in_round >> depth;
    const std::size_t nodes = trees * ((std::size_t{1} << depth) - 1);
    const auto all_destroyed = [owed = counts ? nodes : 0](auto work) {
        return [owed, work] {
            const std::size_t before = DestructorCount::total();
            work();
            if (const std::size_t ran = DestructorCount::total() - before; ran != owed) {
                fmt::print(stderr, "{} destructors ran for {} nodes\n", ran, owed);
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
        compare_trees<CountedVirtual>(heap, "A virtual destructor", depth);
        compare_trees<CountedText<12>>(heap, "A std::string of 12 bytes", depth);
        compare_trees<CountedText<40>>(heap, "A std::string of 40 bytes", depth);
        compare_trees<Skipped>(heap, "A skipped virtual destructor", depth, false);
        compare_trees<Uncopyable>(heap, "Cannot be copied", depth, false);
        compare_trees<Plain>(heap, "Plain", depth, false);
    }
}
