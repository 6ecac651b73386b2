#include "support/random_mutator.hpp"

namespace tenure::test {

RandomMutator::RandomMutator(const MutatorSettings& settings)
    : settings_{settings}, random_{settings.seed} {}

// Dead objects point to live ones that die later, so one stale stack word would keep ever more
// garbage, and `live_bytes` would bound nothing.
void RandomMutator::step(std::size_t operations) {
    for (std::size_t i = 0; i < operations; ++i) {
        out_of_line([this] { operate(); });
        if (graph_.footprint() > settings_.live_bytes) {
            graph_.compare_all(settings_.live_bytes / 3 * 2);
            scrub_stack();
        }
    }
    scrub_stack();
}

std::size_t RandomMutator::check() { return graph_.compare_all(); }

void RandomMutator::check_dead(Heap& heap) {
    graph_.compare_all();
    scrub_stack();
    watches_.expect_dead_are_gone(heap);
}

void RandomMutator::operate() {
    const std::size_t choice = below(100);
    if (choice < 45) {
        insert();
    } else if (choice < 55) {
        const Twin target = pick_object();
        write(pick_empty_slot(), target);
    } else if (choice < 63) {
        move_subgraph();
    } else if (choice < 71) {
        rewrite();
    } else if (choice < 76) {
        hash();
    } else if (choice < 82) {
        trade();
    } else if (choice < 84) {
        hold_by_pin();
    } else if (choice < 86) {
        hold_by_interior_pointer();
    } else if (choice < 87) {
        watch();
    } else if (choice < 88) {
        watches_.race(random_());
    } else if (choice < 90) {
        work_in_scope();
    } else {
        make_garbage(below(2 * kb));
    }
}

/// The holder is often old, which makes this an old-to-young store. The new object takes over what
/// the slot held, unless it has no edges.
void RandomMutator::insert() {
    const Slot slot = below(8) == 0 ? pick_slot() : pick_empty_slot();
    write(slot, make_object(read(slot)));
}

/// For a while only the stack holds the subgraph, which hides it from a concurrent marker.
void RandomMutator::move_subgraph() {
    const Slot from = pick_slot();
    const Twin subgraph = read(from);
    write(from, {});
    make_garbage(below(256));
    write(pick_empty_slot(), subgraph);
}

void RandomMutator::rewrite() {
    if (const Twin twin = pick_object(); !twin.shadow->read_only) {
        ShadowGraph::compare(twin);
        ShadowGraph::restamp(twin, random_());
    }
}

void RandomMutator::hash() {
    const Twin twin = pick_object();
    ShadowGraph::compare(twin);
    twin.shadow->hash = identity_hash(twin.object);
}

void RandomMutator::watch() {
    const Twin twin = pick_object();
    const bool with_finalizer = below(2) == 0;
    if (!twin.shadow->read_only && twin.shadow->watch == nullptr) {
        twin.shadow->watch = watches_.add(twin.object, with_finalizer);
    }
}

void RandomMutator::trade() {
    if (settings_.shared != nullptr) {
        const SharedObjects::Parcel* const parcel = settings_.shared->trade(random_());
        const Twin words = graph_.adopt(shapes::data_array, parcel->words.get(), parcel->stamp);
        words.shadow->hash = parcel->words_hash;
        write(pick_empty_slot(), words);
    }
}

void RandomMutator::hold_by_pin() {
    const Twin twin = pick_object();
    const Address address = address_of(twin.object);
    const Pin pin{twin.object};
    operate_while_holding();
    const Twin held{pointer_to(address), twin.shadow};
    ShadowGraph::compare(held);
    write(pick_empty_slot(), held);
}

/// The pointer may be one past the end.
void RandomMutator::hold_by_interior_pointer() {
    const Twin twin = below(2) == 0 ? pick_object() : make_object({});
    const std::size_t offset = below(4) == 0 ? twin.shadow->bytes() : below(twin.shadow->bytes());
    char* const interior = opaque(static_cast<char*>(twin.object) + offset);
    operate_while_holding();
    const Twin held{opaque(interior) - offset, twin.shadow};
    ShadowGraph::compare(held);
    write(pick_empty_slot(), held);
}

void RandomMutator::operate_while_holding() {
    constexpr int max_holds = 3;
    if (holds_ < max_holds) {
        ++holds_;
        for (std::size_t left = below(16); left > 0; --left) {
            operate();
        }
        --holds_;
    }
}

/// Any operation may let objects escape, through fields, Roots, captures, cells or other threads.
/// One more object leaves by a route that no barrier sees, or by none.
void RandomMutator::work_in_scope() {
    constexpr int max_scopes = 3;
    if (scopes_ == max_scopes) {
        return;
    }
    const auto work = [this] {
        ++scopes_;
        Twin last;
        for (std::size_t left = below(16); left > 0; --left) {
            const std::size_t choice = below(4);
            if (choice == 0) {
                operate();
            } else if (choice == 1 && last.shadow != nullptr && !last.shadow->edges.empty()) {
                const Twin target = make_object({});
                write({last, below(last.shadow->edges.size())}, target);
            } else {
                last = make_object(below(4) == 0 ? Twin{} : last);
            }
        }
        --scopes_;
        return last;
    };
    Twin escaped;
    const std::size_t route = below(8);
    if (route == 0) {
        escaped = scoped(work);
    } else if (route == 1) {
        scoped([&] { escaped = work(); });
    } else if (route == 2) {
        // A plain pointer in an exception would not survive another thread's collection.
        using Thrown = std::pair<Root<void>, Shadow*>;
        try {
            scoped([&] {
                const Twin last = work();
                throw Thrown{last.object, last.shadow};
            });
        } catch (const Thrown& thrown) {
            escaped = {thrown.first.get(), thrown.second};
        }
    } else if (route == 3) {
        const auto pinned = scoped([&] {
            const Twin last = work();
            escaped.shadow = last.shadow;
            return std::make_unique<std::shared_ptr<void>>(to_shared(last.object));
        });
        escaped.object = pinned->get();
    } else {
        scoped([&] { work(); });
    }
    if (escaped.shadow != nullptr) {
        scoped([] { make_garbage(kb); });
        ShadowGraph::compare(escaped);
        write(pick_empty_slot(), escaped);
    }
}

Twin RandomMutator::make_object(Twin first) {
    const auto record = [&](const Shape& shape) { return graph_.make(shape, 0, random_(), first); };
    const std::size_t choice = below(2000);
    if (choice < 3 && settings_.humongous_bytes > 0 && holds_ == 0) {
        return choice == 0 ? record(shapes::huge) : make_array_of(settings_.humongous_bytes, first);
    }
    if (choice < 15) {
        return make_array_of(below(12 * kb), first);
    }
    if (choice < 400) {
        return make_array_of(below(200), first);
    }
    if (choice < 700) {
        constexpr std::array rare{&shapes::wide,    &shapes::nested, &shapes::pinned,
                                  &shapes::aligned, &shapes::owner,  &shapes::containers,
                                  &shapes::captor};
        return record(*rare.at(below(rare.size())));
    }
    return record(shapes::small);
}

Twin RandomMutator::make_array_of(std::size_t bytes, Twin first) {
    constexpr std::array arrays{&shapes::ref_array, &shapes::struct_array, &shapes::data_array};
    const Shape& shape = *arrays.at(below(arrays.size()));
    return graph_.make(shape, bytes / shape.element_bytes, random_(), first);
}

/// The end of a random walk. Few walks end near a root, where a write would drop much of the graph.
RandomMutator::Slot RandomMutator::pick_slot() {
    Slot slot{{}, below(ShadowGraph::root_count)};
    for (std::size_t left = below(256) == 0 ? 0 : 4 + below(12); left > 0; --left) {
        const Twin next = read(slot);
        if (next.shadow == nullptr || next.shadow->edges.empty()) {
            break;
        }
        slot = {next, below(next.shadow->edges.size())};
    }
    return slot;
}

/// Gives up after a few tries, so that live objects get overwritten too.
RandomMutator::Slot RandomMutator::pick_empty_slot() {
    Slot slot = pick_slot();
    for (int tries = 0; tries < 3 && read(slot).shadow != nullptr; ++tries) {
        slot = pick_slot();
    }
    return slot;
}

Twin RandomMutator::pick_object() {
    const Slot slot = pick_slot();
    if (const Twin target = read(slot); target.shadow != nullptr) {
        return target;
    }
    return slot.holder.shadow != nullptr ? slot.holder : make_object({});
}

Twin RandomMutator::read(Slot slot) {
    return slot.holder.shadow == nullptr ? graph_.root(slot.index)
                                         : ShadowGraph::edge(slot.holder, slot.index);
}

void RandomMutator::write(Slot slot, Twin target) {
    if (slot.holder.shadow == nullptr) {
        graph_.set_root(slot.index, target);
    } else {
        ShadowGraph::set_edge(slot.holder, slot.index, target);
    }
}

} // namespace tenure::test
