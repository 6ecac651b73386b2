#include "leaks/graph_search.hpp"

namespace tenure::detail {

GraphSearch::GraphSearch(const HeapGraph& graph, Paths paths)
    : graph_{graph}, paths_{paths}, mark_bytes_{graph.span().size() / 64 + word_bytes},
      marks_{pointer_to<std::uint64_t>(os::map_or_die(mark_bytes_, "a search of the heap"))} {}

GraphSearch::~GraphSearch() { os::unmap({address_of(marks_), address_of(marks_) + mark_bytes_}); }

void GraphSearch::add(const Finding& finding) {
    if (finding.object && !has_found(finding.object)) {
        const std::size_t index = index_of(finding.object);
        marks_[index / 64] |= std::uint64_t{1} << index % 64;
        first_word_ = std::min(first_word_, index / 64);
        end_word_ = std::max(end_word_, index / 64 + 1);
        findings_.push_back(finding);
    }
}

void GraphSearch::scan(Object object, std::size_t index) {
    using Link = RootPath::Link;
    object.for_each_slot([&](Slot slot) {
        add({graph_.target(load_slot(slot)), index, slot.address() - object.address(),
             Link::field});
    });
    for (const HeapGraph::CellEnd& end : graph_.cell_ends(object)) {
        const Object key = graph_.target(load_slot(&end.cell->key));
        if (end.cell->kind == Cell::Kind::soft) {
            soft_.push_back({key, index, 0, Link::soft_reference});
        } else if (end.cell->kind == Cell::Kind::entry && has_found(key) &&
                   has_found(graph_.target(load_slot(&end.cell->owner)))) {
            add({graph_.target(load_slot(&end.cell->value)), index, 0,
                 object == key ? Link::entry_of_key : Link::entry_of_map});
        }
    }
}

void GraphSearch::follow_strong(Object goal) {
    while (next_ < findings_.size() && !has_found(goal)) {
        if (paths_ == Paths::remember) {
            scan(findings_[next_].object, next_);
            ++next_;
        } else {
            scan(findings_.pop_back().object, 0);
        }
    }
}

void GraphSearch::follow_all(Object goal) {
    for (follow_strong(goal); !soft_.empty() && !has_found(goal); follow_strong(goal)) {
        for (const Finding& finding : soft_) {
            add(finding);
        }
        soft_.clear();
    }
}

void GraphSearch::follow_from_holders() {
    graph_.for_each_holder([&](const RootHolder& holder) {
        for (const Object object : holder.objects) {
            start_at(object);
        }
    });
    follow_all();
}

} // namespace tenure::detail
