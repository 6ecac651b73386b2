#include "leaks/root_path.hpp"
#include "runtime/heap_state.hpp"

#include <tenure/detail/stack_pin.hpp>

#include <stdexcept>

namespace tenure {
namespace {

/// Calls `action(graph, object)` in a pause.
template <class Action>
void inspect_object(const Heap& heap, const void* pointer, Action action) {
    using namespace detail;
    HeapCore& core = HeapState::core_of(heap);
    const StackPin pin{pointer};
    bool found = false;
    HeapGraph::stop_for(core, [&] {
        const HeapGraph graph{core};
        if (const Object object = graph.object_at(address_of(pointer))) {
            found = true;
            action(graph, object);
        }
    });
    if (!found) {
        throw std::invalid_argument{"tenure: the pointer is not to an object of this heap"};
    }
}

} // namespace

std::vector<TypeUse> Heap::histogram() {
    using namespace detail;
    struct Total {
        std::size_t count = 0;
        std::size_t bytes = 0;
    };
    MappedVector<Total> totals;
    HeapCore& core = HeapState::core_of(*this);
    const std::shared_lock names{core.type_names_lock};
    HeapGraph::stop_for(core, [&] {
        while (totals.size() < type_count()) {
            totals.push_back({});
        }
        const HeapGraph graph{core};
        GraphSearch search{graph, GraphSearch::Paths::forget};
        search.follow_from_holders();
        search.for_each_found([&](Object object) {
            Total& total = totals[object.header().type()];
            ++total.count;
            total.bytes += object.size();
        });
    });

    std::vector<TypeUse> uses;
    for (std::size_t type = 0; type < totals.size(); ++type) {
        if (totals[type].count != 0) {
            uses.push_back({layouts[type].info->name, totals[type].count, totals[type].bytes});
        }
    }
    std::ranges::sort(uses, [](const TypeUse& a, const TypeUse& b) {
        return a.bytes != b.bytes ? a.bytes > b.bytes : a.name < b.name;
    });
    return uses;
}

ObjectSize Heap::size_of(const void* object) {
    using namespace detail;
    ObjectSize size;
    inspect_object(*this, object, [&](const HeapGraph& graph, Object start) {
        size.shallow_bytes = start.size();
        GraphSearch search{graph, GraphSearch::Paths::forget};
        search.start_at(start);
        search.follow_strong();
        search.for_each_found([&](Object found) {
            ++size.deep_count;
            size.deep_bytes += found.size();
        });
    });
    return size;
}

RootPath Heap::why_alive(const void* object) {
    using namespace detail;
    PathRecord record;
    const std::shared_lock names{HeapState::core_of(*this).type_names_lock};
    inspect_object(*this, object,
                   [&](const HeapGraph& graph, Object goal) { record.find(graph, goal); });
    return record.to_path();
}

} // namespace tenure
