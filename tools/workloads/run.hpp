#pragma once

#include "workloads/binary_trees.hpp"
#include "workloads/cache.hpp"
#include "workloads/fragger.hpp"
#include "workloads/gcbench.hpp"
#include "workloads/persistent_map.hpp"
#include "workloads/splay.hpp"
#include "workloads/window.hpp"

namespace workloads {

template <class M>
Outcome run(M& memory, const Settings& settings, Observer& observer) {
    const auto on_each_thread = [&](auto work) {
        Crew crew{settings.threads, observer};
        return crew.run(memory, [&](unsigned member) { return work(crew, member, settings); });
    };
    switch (settings.workload) {
    case Workload::binary_trees:
        return on_each_thread(BinaryTrees<M>::work);
    case Workload::gcbench:
        return on_each_thread(GcBench<M>::work);
    case Workload::splay:
        return on_each_thread(Splay<M>::work);
    case Workload::persistent_map:
        return on_each_thread(PersistentMap<M>::work);
    case Workload::window:
        return on_each_thread(Window<M>::work);
    case Workload::cache:
        return Cache<M>::run(memory, settings, observer);
    case Workload::fragger:
        break;
    }
    return Fragger<M>::run(memory, settings, observer);
}

} // namespace workloads
