#include "leaks/heap_graph.hpp"

#include "leaks/native_owners.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {

void HeapGraph::stop_for(HeapCore& core, const Callback<void()>& action) {
    const Suspension suspension;
    const std::lock_guard lock{RootNames::lock};
    core.policy().inspect(action);
}

HeapGraph::HeapGraph(HeapCore& core) : core_{core}, span_{core.memory.regions.span()} {
    ObjectList pinned;
    core.threads.for_each([&](const Mutator& thread) {
        resolve(thread.snapshot.words(), pinned);
        // A thread that is attaching may be writing its record's id, but its snapshot is empty
        // then.
        if (!pinned.empty()) {
            held_.append(pinned);
            end_group(RootPath::Start::stack, thread.thread_id());
        }
    });
    core.threads.side_stacks.for_each_asleep([&](std::span<const Address> words) {
        resolve(words, pinned);
        held_.append(pinned);
    });
    end_group(RootPath::Start::fiber_or_pin);
    hold_from_native_memory();
    hold_cells(Cell::Kind::finalizing, &Cell::key);
    core.finalizers.for_each_due([&](Object object) { hold(object); });
    end_group(RootPath::Start::finalizer_queue);
    hold_cells(Cell::Kind::pending, &Cell::owner);
    end_group(RootPath::Start::reference_queue);

    core.cells.for_each([&](const Cell& cell) {
        const Object owner = target(load_slot(&cell.owner));
        const Object key = target(load_slot(&cell.key));
        if (owner && key) {
            cell_ends_.push_back({owner, &cell});
            if (cell.kind == Cell::Kind::entry && key != owner) {
                cell_ends_.push_back({key, &cell});
            }
        }
    });
    std::ranges::sort(cell_ends_, {}, &CellEnd::object);
}

Object HeapGraph::target(ColouredWord word) const {
    return word.has_target() && span_.contains(word.stale_target().key())
               ? Object{core_.policy().current_address(word)}
               : Object{};
}

Object HeapGraph::object_at(Address address) const {
    ObjectList near;
    resolve({&address, 1}, near);
    // Just past an object's end is the header of the next, which no program points to.
    return near.empty() ? Object{} : near[0];
}

std::span<const HeapGraph::CellEnd> HeapGraph::cell_ends(Object object) const {
    const CellEnd* const first = std::ranges::lower_bound(cell_ends_, object, {}, &CellEnd::object);
    const CellEnd* last = first;
    while (last != cell_ends_.end() && last->object == object) {
        ++last;
    }
    return {first, last};
}

void HeapGraph::resolve(std::span<const Address> words, ObjectList& objects) const {
    StackWords stack;
    stack.add(words);
    WorkerPool only_this_thread{1, ""};
    stack.sort(span_, only_this_thread);
    stack.resolve(core_.memory, only_this_thread, objects, [](std::size_t) { return true; });
    objects.erase_if([&](Object object) {
        return object.header().type() == blank_type || core_.policy().is_condemned(object);
    });
}

void HeapGraph::hold_from_native_memory() {
    NativeOwners owners{core_.native_roots};
    NativeOwners::Owner owner;
    const auto end_owner = [&] {
        if (held_.size() != grouped_) {
            end_group(owner.is_global ? RootPath::Start::global : RootPath::Start::native_block);
            const std::string_view name{owner.name.data()};
            groups_[groups_.size() - 1].name = {native_names_.size(),
                                                native_names_.size() + name.size()};
            native_names_.append(name);
        }
    };
    core_.native_roots.for_each_word([&](NativeRoots::Found found) {
        if (!owner.extent.contains(found.at)) {
            end_owner();
            owner = owners.owner_of(found.at);
        }
        for (const Address address : {found.target - 1, found.target}) {
            if (!span_.contains(address) ||
                core_.memory.regions.kind_at(address) == RegionKind::free) {
                continue;
            }
            Address known_start = 0;
            const Object object = walk_to_object(core_.memory, address, known_start);
            if (object && object.header().type() != blank_type &&
                (held_.size() == grouped_ || held_[held_.size() - 1] != object)) {
                hold(object);
            }
        }
    });
    end_owner();
}

void HeapGraph::hold(Object object) {
    if (object && !core_.policy().is_condemned(object)) {
        held_.push_back(object);
    }
}

void HeapGraph::hold_cells(Cell::Kind kind, Word Cell::*strong) {
    core_.cells.for_each([&](const Cell& cell) {
        if (cell.kind == kind) {
            hold(target(load_slot(&(cell.*strong))));
        }
    });
}

void HeapGraph::end_group(RootPath::Start kind, pid_t thread) {
    if (held_.size() != grouped_) {
        groups_.push_back({kind, thread, grouped_, held_.size() - grouped_});
        grouped_ = held_.size();
    }
}

} // namespace tenure::detail
