#pragma once

#include "support/run_length.hpp"
#include "support/shadow_graph.hpp"
#include "support/shared_objects.hpp"

#include <random>

namespace tenure::test {

struct MutatorSettings {
    std::uint64_t seed = test_seed();
    std::size_t live_bytes = 1 * mb;       ///< passed by at most the objects of one operation
    std::size_t humongous_bytes = 40 * kb; ///< of the largest arrays: over half a region, or 0
    SharedObjects* shared = nullptr;       ///< to trade objects with other threads
};

/// Changes a graph of every kind of object at random, in the heap that the calling thread is
/// attached to. Without `shared`, the seed alone decides the graph. Between calls it holds only
/// Roots. Both calls throw GraphMismatch.
///
///     RandomMutator mutator;
///     mutator.step(10'000);
///     heap.collect();
///     mutator.check();
class RandomMutator {
public:
    explicit RandomMutator(const MutatorSettings& settings = {});

    /// An operation allocates about 300 bytes on average.
    void step(std::size_t operations);

    /// Compares the whole graph with its shadow, and returns the number of objects in it.
    std::size_t check();

    /// The other way round: what the graph has dropped must be gone. See Watches for the terms.
    void check_dead(Heap& heap);

private:
    /// An edge, or a root if `holder` is null.
    struct Slot {
        Twin holder;
        std::size_t index = 0;
    };

    void operate();
    void insert();
    void move_subgraph();
    void rewrite();
    void hash();
    void watch();
    void trade();
    void hold_by_pin();
    void hold_by_interior_pointer();
    void operate_while_holding();
    void work_in_scope();

    Twin make_object(Twin first);
    Twin make_array_of(std::size_t bytes, Twin first);
    Slot pick_slot();
    Slot pick_empty_slot();
    Twin pick_object();
    Twin read(Slot slot);
    void write(Slot slot, Twin target);
    std::size_t below(std::size_t bound) { return random_() % bound; }

    MutatorSettings settings_;
    std::mt19937_64 random_;
    ShadowGraph graph_;
    Watches watches_;
    int holds_ = 0;
    int scopes_ = 0;
};

} // namespace tenure::test
