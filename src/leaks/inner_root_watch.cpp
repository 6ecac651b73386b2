#include "leaks/inner_root_watch.hpp"

#include "leaks/inner_roots.hpp"
#include "os/fatal.hpp"
#include "threads/attachments.hpp"

#include <cstdio>

namespace tenure::detail {
namespace {

constexpr const char* inner_root_advice =
    "Such a Root holds its target until its owner's destructor runs, so a collection frees only "
    "one level of a tree, and never a cycle. Use tenure::Ref, tenure::Vector<Ref<T>> or "
    "tenure::Function there";

/// Calls `action(const InnerRoots&)` in a pause, unless there can be none, or malloc fails.
template <class Action>
void inspect_inner_roots(HeapCore& core, Action action) {
    if (!core.finalizers.is_started()) {
        return;
    }
    const Suspension suspension;
    std::unique_ptr<os::ForeignMemory> foreign;
    try {
        foreign = std::make_unique<os::ForeignMemory>();
    } catch (const std::bad_alloc&) {
        return;
    }
    HeapGraph::stop_for(core, [&] {
        const HeapGraph graph{core};
        action(InnerRoots{core, graph, *foreign});
    });
}

} // namespace

void InnerRootWatch::warn_of_new_types() {
    inspect_inner_roots(core_, [&](const InnerRoots& roots) {
        roots.for_each_owner_type([&](std::uint32_t type) {
            if (std::ranges::find(warned_types_, type) == warned_types_.end()) {
                warned_types_.push_back(type);
                warn_briefly("-Xcheck:refs found a Root inside a managed object of type %.200s. %s",
                             layouts[type].info->name.c_str(), inner_root_advice);
            }
        });
    });
}

InnerRootWatch::Advice InnerRootWatch::explain_refusal(std::size_t bytes) {
    Advice advice{};
    const Regions& regions = core_.memory.regions;
    if (!core_.config.descriptor().collects() || bytes > regions.max_bytes() ||
        regions.run_bytes(bytes) > regions.max_bytes()) {
        return advice;
    }
    check();
    inspect_inner_roots(core_, [&](const InnerRoots& roots) {
        if (const std::uint32_t type = roots.type_that_fills_heap()) {
            std::snprintf(advice.data(), advice.size(),
                          ". Most of the heap is held only by a Root inside a managed object, "
                          "mainly of type %.200s. %s",
                          layouts[type].info->name.c_str(), inner_root_advice);
        }
    });
    return advice;
}

} // namespace tenure::detail
