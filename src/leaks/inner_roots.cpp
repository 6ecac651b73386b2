#include "leaks/inner_roots.hpp"

#include "barriers/object_start.hpp"
#include "leaks/graph_search.hpp"
#include "os/valgrind.hpp"

namespace tenure::detail {
namespace {

/// A WeakRoot is a Root too, but it keeps only this small object alive.
bool is_of_weak_root(Object target) {
    return target.layout().info->name == "tenure::Weak<const void>";
}

std::size_t bytes_found(const GraphSearch& search) {
    std::size_t bytes = 0;
    search.for_each_found([&](Object object) { bytes += object.size(); });
    return bytes;
}

} // namespace

InnerRoots::InnerRoots(HeapCore& core, const HeapGraph& graph, os::ForeignMemory& foreign)
    : graph_{graph}, foreign_{foreign} {
    core.roots->for_each([&](const Word* word) {
        if (const Object target = graph.target(load_slot(word));
            target && !is_of_weak_root(target)) {
            slots_.push_back(
                {address_of(word), target, reinterpret_cast<const RootSlot*>(word)->owners});
        }
    });
    if (slots_.empty()) {
        return;
    }
    std::ranges::sort(slots_, {}, &UsedSlot::address);

    // Dead objects too: their Roots count until their destructors have run.
    const valgrind::Muted reads_padding;
    for (std::size_t region = 0; region < core.memory.regions.high_water(); ++region) {
        core.memory.for_each_object(region, [&](Object object) {
            if (object.header().is_finalizable()) {
                search(object);
            }
        });
    }
    core.finalizers.for_each_due([&](Object object) { search(object); });
    std::ranges::sort(sightings_, {}, &Sighting::owner);
}

void InnerRoots::search(Object owner) {
    if (owner.layout().info->destroy == nullptr) {
        return;
    }
    const Address end = owner.extent().end;
    for (Address at = owner.address(); at < end; at += word_bytes) {
        const auto word = [&](std::size_t index) {
            return at + index * word_bytes < end ? peek_at_word(at + index * word_bytes) : 0;
        };
        const Address first = word(0);
        if (first == 0 || first % word_bytes != 0 || graph_.span().contains(first) ||
            note(owner, first)) {
            continue;
        }
        // Other pointers are not followed, since the object may not own what they lead to.
        if (foreign_.is_code(word(2)) && foreign_.is_code(word(3))) {
            search_block(owner, closure_at(first)); // a std::function of libstdc++
        } else if (first < word(1) && word(1) <= word(2) && word(2) - first < 1024 * mib) {
            search_block(owner, {first, word(1)}); // a std::vector: its start, end and capacity
        }
    }
}

// It gives up early on a block that seems to hold something else.
void InnerRoots::search_block(Object owner, Span block) {
    Address patience_ends = block.start + kib;
    for (Address at = block.start; at < std::min(block.end, patience_ends); at += word_bytes) {
        if (note(owner, foreign_.word_at(at))) {
            patience_ends = at + kib;
        }
    }
}

// glibc's malloc keeps a block's size before it, with flags in the low three bits. Where that word
// looks otherwise, only the first capture is read.
Span InnerRoots::closure_at(Address address) {
    const std::size_t bytes = foreign_.word_at(address - word_bytes) & ~std::size_t{7};
    const bool is_size = bytes % 16 == 0 && bytes >= 32 && bytes <= 256;
    return {address, address + (is_size ? bytes - word_bytes : word_bytes)};
}

bool InnerRoots::note(Object owner, Address word) {
    UsedSlot* const slot = std::ranges::lower_bound(slots_, word, {}, &UsedSlot::address);
    if (slot == slots_.end() || slot->address != word) {
        return false;
    }
    --slot->copies_elsewhere;
    sightings_.push_back({owner, slot});
    return true;
}

void InnerRoots::follow_roots_of(Object owner, GraphSearch& search) const {
    ObjectList owners;
    for (owners.push_back(owner); !owners.empty();) {
        const Object next = owners.pop_back();
        for (const Sighting* own = std::ranges::lower_bound(sightings_, next, {}, &Sighting::owner);
             own != sightings_.end() && own->owner == next; ++own) {
            if (!search.has_found(own->slot->target)) {
                search.start_at(own->slot->target);
                owners.push_back(own->slot->target);
            }
        }
    }
}

bool InnerRoots::follow_as_refs(GraphSearch& search) const {
    for (const UsedSlot& slot : slots_) {
        if (slot.copies_elsewhere > 0) {
            search.start_at(slot.target);
        }
    }
    graph_.for_each_holder([&](const RootHolder& holder) {
        if (holder.kind != RootPath::Start::root &&
            holder.kind != RootPath::Start::finalizer_queue) {
            std::ranges::for_each(holder.objects, [&](Object object) { search.start_at(object); });
        }
    });
    // Each round gets past one more change from Refs to Roots along a path.
    constexpr unsigned most_rounds = 64;
    for (unsigned round = 0; round < most_rounds; ++round) {
        search.follow_all();
        bool is_complete = true;
        for (const Sighting& sighting : sightings_) {
            if (search.has_found(sighting.owner) && !search.has_found(sighting.slot->target)) {
                follow_roots_of(sighting.owner, search);
                is_complete = false;
            }
        }
        if (is_complete) {
            return true;
        }
    }
    return false;
}

std::uint32_t InnerRoots::type_that_fills_heap() const {
    // A few sightings may be stale words, such as a std::optional<Root<T>> leaves when it is reset.
    constexpr std::size_t fewest_roots = 4;
    if (sightings_.size() < fewest_roots) {
        return 0;
    }
    GraphSearch search{graph_, GraphSearch::Paths::forget};
    if (!follow_as_refs(search)) {
        return 0;
    }
    const std::size_t needed_bytes = bytes_found(search);

    MappedVector<std::size_t> at_fault; // by type
    while (at_fault.size() < type_count()) {
        at_fault.push_back(0);
    }
    for (const Sighting& sighting : sightings_) {
        at_fault[sighting.owner.header().type()] += search.has_found(sighting.slot->target) ? 0 : 1;
    }
    for (const Sighting& sighting : sightings_) {
        search.start_at(sighting.slot->target);
    }
    search.follow_all();
    const std::size_t* const most = std::ranges::max_element(at_fault);
    return *most >= fewest_roots && bytes_found(search) >= 2 * needed_bytes
               ? static_cast<std::uint32_t>(most - at_fault.begin())
               : 0;
}

} // namespace tenure::detail
