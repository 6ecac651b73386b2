#pragma once

#include "workloads/binary_trees.hpp"
#include "workloads/cache.hpp"
#include "workloads/fragger.hpp"
#include "workloads/gcbench.hpp"
#include "workloads/splay.hpp"

namespace workloads {

template <class M>
Outcome run(M& memory, const Settings& settings, Observer& observer) {
    switch (settings.workload) {
    case Workload::binary_trees:
        return BinaryTrees<M>::run(memory, settings, observer);
    case Workload::gcbench:
        return GcBench<M>::run(memory, settings, observer);
    case Workload::splay:
        return Splay<M>::run(memory, settings, observer);
    case Workload::cache:
        return Cache<M>::run(memory, settings, observer);
    case Workload::fragger:
        break;
    }
    return Fragger<M>::run(memory, settings, observer);
}

} // namespace workloads
