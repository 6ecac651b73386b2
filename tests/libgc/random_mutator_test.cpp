#include "node.hpp"
#include "support/run_length.hpp"

#include <unistd.h>

#include <array>
#include <cstring>
#include <list>
#include <mutex>
#include <stdexcept>
#include <system_error>

// Threads move the only reference to an object from place to place while collections come and go.
// A marker that runs beside them must notice every one of those stores.

namespace tenure::test {
namespace {

constexpr std::size_t mutator_threads = 3;
constexpr std::size_t nodes_per_thread = 5000;
constexpr std::size_t root_slots = 64;

/// A tree that no slot points to. It lives only on the stack, so `held` keeps it.
struct Hand {
    void* volatile held = nullptr;
    std::unique_ptr<Node> tree;
};

/// Through which trees pass between threads.
struct Mailbox {
    std::mutex mutex;
    void* volatile held = nullptr;
    std::unique_ptr<Node> tree;
};

Mailbox mailbox;
std::array<std::array<void*, root_slots>, mutator_threads> static_slots;

/// Must itself be on its thread's stack.
class Mutator {
public:
    Mutator(std::uint64_t seed, std::span<void*> statics) : random_{seed}, in_data_{statics} {
        if (pipe(pipe_) != 0) {
            throw std::system_error{errno, std::generic_category(), "pipe"};
        }
    }
    Mutator(const Mutator&) = delete;
    Mutator& operator=(const Mutator&) = delete;

    ~Mutator() {
        for (Limbo& limbo : limbos_) {
            GC_unregister_disappearing_link(&limbo.link);
        }
        close(pipe_[0]);
        close(pipe_[1]);
    }

    void run(std::size_t steps) {
        for (std::size_t step = 1; step <= steps; ++step) {
            while (nodes_.size() < nodes_per_thread) {
                Hand hand;
                hand.tree = std::make_unique<Node>(random_, hand.held);
                enlist(*hand.tree);
                put(hand);
            }
            act();
            if (step % 5000 == 0) {
                verify_all();
            }
        }
        verify_all();
    }

    /// Clears every slot, so that a stale word keeps one object and not a tree.
    void dismantle(Watch& watch) {
        for (const Node* const node : nodes_) {
            if (node->shape() != Shape::uncollectable) {
                watch.add(node->object());
            }
        }
        take_apart(on_stack_, false);
        take_apart(in_data_, false);
    }

private:
    /// A tree that only a weak link points to.
    struct Limbo {
        void* link = nullptr;
        std::unique_ptr<Node> tree;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    Node& any_node() { return *nodes_[below(nodes_.size())]; }
    Node& any_roots() { return below(2) == 0 ? on_stack_ : in_data_; }

    void act() {
        const std::size_t choice = below(100);
        if (choice < 3) {
            Node& node = any_node();
            node.verify();
            node.resize(random_, node.parent->slot(node.slot_in_parent));
            return;
        }
        Hand hand;
        take(hand);
        if (below(2) == 0) {
            allocate_garbage(); // a pause may come while only the stack has the tree
        }
        if (choice < 8) {
            drop(hand);
        } else if (choice < 12) {
            swap_with_limbo(hand);
        } else if (choice < 14) {
            swap_with_mailbox(hand);
        }
        if (hand.tree != nullptr) {
            put(hand);
        }
        if (below(40'000) == 0) {
            GC_gcollect();
        }
    }

    void allocate_garbage() {
        const std::size_t bytes = 8 + below(below(200) == 0 ? 30'000 : 1000);
        void* const garbage = below(2) == 0 ? GC_malloc(bytes) : GC_malloc_atomic(bytes);
        std::memset(garbage, 0xee, bytes);
        if (below(8) == 0) {
            GC_free(garbage);
        }
    }

    void take(Hand& hand) {
        Node* node = below(3) == 0 ? any_roots().children[below(root_slots)].get() : nullptr;
        node = node != nullptr ? node : &any_node();
        Node& parent = *node->parent;
        node->verify();
        hand.held = parent.slot(node->slot_in_parent);
        parent.slot(node->slot_in_parent) = nullptr;
        hand.tree = std::move(parent.children[node->slot_in_parent]);
        node->parent = nullptr;
    }

    /// A node of the tree in hand leads up to no root, so the forest gets no cycle.
    static bool is_rooted(const Node* node) {
        while (node->parent != nullptr) {
            node = node->parent;
        }
        return node->shape() == Shape::roots;
    }

    void put(Hand& hand) {
        for (;;) {
            Node& parent = nodes_.empty() || below(5) == 0 ? any_roots() : any_node();
            const std::size_t index = below(std::max<std::size_t>(parent.children.size(), 1));
            if (index < parent.children.size() && parent.children[index] == nullptr &&
                is_rooted(&parent)) {
                store(hand.held, parent.slot(index));
                hand.held = nullptr;
                hand.tree->parent = &parent;
                hand.tree->slot_in_parent = index;
                parent.children[index] = std::move(hand.tree);
                return;
            }
        }
    }

    /// Now and then it is the kernel that writes.
    void store(void* object, void* volatile& slot) {
        if (below(50) != 0) {
            slot = object;
        } else if (write(pipe_[1], &object, word_bytes) != word_bytes ||
                   read(pipe_[0], const_cast<void**>(&slot), word_bytes) != word_bytes) {
            throw std::system_error{errno, std::generic_category(), "a read into an object"};
        }
    }

    void drop(Hand& hand) {
        delist(*hand.tree);
        if (below(2) == 0) {
            take_apart(*hand.tree, true);
        }
        hand.tree = nullptr;
        hand.held = nullptr;
    }

    /// From the leaves up, or a collection could take a child that is yet to be visited.
    static void take_apart(Node& node, bool free) {
        for (std::size_t index = 0; index < node.children.size(); ++index) {
            if (node.children[index] != nullptr) {
                take_apart(*node.children[index], free);
                node.slot(index) = nullptr;
            }
        }
        if (free) {
            node.free();
        }
    }

    /// If the link still holds, the whole tree must be intact, however far marking has come.
    void swap_with_limbo(Hand& hand) {
        Limbo& limbo = limbos_[below(limbos_.size())];
        Hand revived;
        with_alloc_lock([&] { revived.held = limbo.link; });
        GC_unregister_disappearing_link(&limbo.link);
        revived.tree = std::move(limbo.tree);

        delist(*hand.tree);
        limbo.tree = std::move(hand.tree);
        limbo.link = hand.held;
        GC_general_register_disappearing_link(&limbo.link, hand.held);
        hand.held = revived.held;
        if (revived.held != nullptr) {
            hand.tree = std::move(revived.tree);
            enlist(*hand.tree);
        }
    }

    void swap_with_mailbox(Hand& hand) {
        delist(*hand.tree);
        {
            const std::lock_guard lock{mailbox.mutex};
            void* const received = mailbox.held;
            mailbox.held = hand.held;
            hand.held = received;
            std::swap(hand.tree, mailbox.tree);
        }
        if (hand.tree != nullptr) {
            enlist(*hand.tree);
        }
    }

    void enlist(Node& tree) {
        tree.for_each_in_tree([this](Node& node) {
            node.verify();
            node.rank = nodes_.size();
            nodes_.push_back(&node);
        });
    }

    void delist(Node& tree) {
        tree.for_each_in_tree([this](Node& node) {
            node.verify();
            nodes_[node.rank] = nodes_.back();
            nodes_[node.rank]->rank = node.rank;
            nodes_.pop_back();
        });
    }

    void verify_all() {
        for (Node* const root : {&on_stack_, &in_data_}) {
            root->for_each_in_tree([](Node& node) { node.verify(); });
        }
    }

    std::mt19937_64 random_;
    std::array<void*, root_slots> stack_slots_{};
    Node on_stack_{stack_slots_};
    Node in_data_;
    std::vector<Node*> nodes_; // all in the forest or in hand, for a fair choice
    std::vector<Limbo> limbos_{64};
    int pipe_[2]{};
};

TEST(RandomMutator, LosesNothingReachableAndKeepsLittleElse) {
    const std::size_t steps = scaled(45'000);
    const std::uint64_t seed = test_seed();
    std::array<Watch, mutator_threads> watches;
    const auto mutate = [&](std::size_t index) {
        try {
            Mutator mutator{seed * mutator_threads + index, static_slots[index]};
            mutator.run(steps);
            mutator.dismantle(watches[index]);
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what() << ", with TENURE_TEST_SEED=" << seed;
        }
    };
    {
        std::list<GcThread> others;
        for (std::size_t index = 1; index < mutator_threads; ++index) {
            others.emplace_back([&, index] { mutate(index); });
        }
        mutate(0); // the main thread's stack is found in another way
    }
    mailbox.tree = nullptr;
    mailbox.held = nullptr;
    ASSERT_FALSE(HasFailure());

    for (const Watch& watch : watches) {
        EXPECT_TRUE(watch.nearly_all_go());
    }
    const FinalizerCounts& finalizers = finalizer_counts();
    EXPECT_EQ(finalizers.found_damage, 0U);
    EXPECT_GE(finalizers.run * many, finalizers.registered * (many - few));
}

} // namespace
} // namespace tenure::test
