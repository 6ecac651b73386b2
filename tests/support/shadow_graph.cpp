#include "support/shadow_graph.hpp"

#include <sstream>

namespace tenure::test {
namespace {

[[noreturn]] void mismatch(Twin twin, const char* what, std::optional<std::size_t> index = {}) {
    std::ostringstream message;
    message << twin.shadow->shape->name << " object at " << twin.object << ", born at "
            << pointer_to(twin.shadow->birthplace) << ", of length " << twin.shadow->length << ": "
            << what;
    if (index) {
        message << ' ' << *index;
    }
    throw GraphMismatch{message.str()};
}

/// A humongous object may leave half of its regions unused.
std::size_t footprint_of(const Shadow& shadow) {
    const std::size_t bytes = shadow.bytes() + shadow.shape->alignment + shadow.shape->owned_bytes;
    return bytes < 32 * kb ? bytes : 2 * bytes;
}

} // namespace

Twin ShadowGraph::add(const Shape& shape, void* object, std::size_t length, std::uint64_t stamp) {
    Shadow& shadow = *shadows_.emplace_back(std::make_unique<Shadow>());
    shadow.shape = &shape;
    shadow.length = length;
    shadow.stamp = stamp;
    shadow.edges.resize(shape.fixed_edges + length * shape.element_edges);
    shadow.birthplace = address_of(object);
    footprint_ += footprint_of(shadow);
    return {object, &shadow};
}

Twin ShadowGraph::make(const Shape& shape, std::size_t length, std::uint64_t stamp, Twin first) {
    const Twin twin = add(shape, shape.make(length, first.object), length, stamp);
    if (!twin.shadow->edges.empty()) {
        twin.shadow->edges[0] = first.shadow;
    }
    const Pin pin{twin.object};
    for (std::size_t i = 0; i < twin.shadow->words(); ++i) {
        if (std::exchange(shape.word(twin.object, i), stamped_word(stamp, i)) != 0) {
            mismatch(twin, "new, but not zero in word", i);
        }
    }
    return twin;
}

Twin ShadowGraph::adopt(const Shape& shape, void* object, std::uint64_t stamp) {
    const Twin twin = add(shape, object, shape.length(object), stamp);
    twin.shadow->read_only = true;
    return twin;
}

Twin ShadowGraph::root(std::size_t index) const {
    const Twin twin{roots_[index].get(), shadow_roots_[index]};
    if ((twin.object == nullptr) != (twin.shadow == nullptr)) {
        throw GraphMismatch{"a Root and its shadow differ in being null"};
    }
    return twin;
}

void ShadowGraph::set_root(std::size_t index, Twin target) {
    roots_[index] = target.object;
    shadow_roots_[index] = target.shadow;
}

Twin ShadowGraph::edge(Twin from, std::size_t index) {
    const Twin to{from.shadow->shape->edge(from.object, index).get(), from.shadow->edges[index]};
    if ((to.object == nullptr) != (to.shadow == nullptr)) {
        mismatch(from, to.object == nullptr ? "lost edge" : "stray pointer in edge", index);
    }
    return to;
}

void ShadowGraph::set_edge(Twin from, std::size_t index, Twin target) {
    from.shadow->shape->edge(from.object, index) = target.object;
    from.shadow->edges[index] = target.shadow;
}

void ShadowGraph::restamp(Twin twin, std::uint64_t stamp) {
    const Pin pin{twin.object};
    twin.shadow->stamp = stamp;
    for (std::size_t i = 0; i < twin.shadow->words(); ++i) {
        twin.shadow->shape->word(twin.object, i) = stamped_word(stamp, i);
    }
}

void ShadowGraph::compare(Twin twin) {
    const Pin pin{twin.object};
    const Shadow& shadow = *twin.shadow;
    const Shape& shape = *shadow.shape;
    if (!shape.moves && address_of(twin.object) != shadow.birthplace) {
        mismatch(twin, "moved");
    }
    if (reinterpret_cast<std::uintptr_t>(twin.object) % shape.alignment != 0) {
        mismatch(twin, "not aligned to", shape.alignment);
    }
    if (shape.length(twin.object) != shadow.length) {
        mismatch(twin, "its length is now", shape.length(twin.object));
    }
    for (std::size_t i = 0; i < shadow.words(); ++i) {
        if (shape.word(twin.object, i) != stamped_word(shadow.stamp, i)) {
            mismatch(twin, "wrong data in word", i);
        }
    }
    if (shadow.hash && identity_hash(twin.object) != shadow.hash) {
        mismatch(twin, "its identity hash changed");
    }
    if (shadow.watch != nullptr) {
        shadow.watch->expect_alive(twin.object);
    }
}

// In a frame of its own, since the pointers that it leaves in a longer-lived one would keep
// garbage.
__attribute__((noinline)) std::size_t ShadowGraph::compare_all(std::size_t limit_bytes) {
    std::vector<Shadow*> pending;
    footprint_ = 0;
    const auto keep = [&](Twin twin) {
        if (twin.shadow == nullptr) {
            return true;
        }
        if (twin.shadow->visited != nullptr) {
            if (twin.shadow->visited != twin.object) {
                mismatch(twin, "another path leads to another copy");
            }
            return true;
        }
        if (footprint_ + footprint_of(*twin.shadow) > limit_bytes) {
            return false;
        }
        compare(twin);
        footprint_ += footprint_of(*twin.shadow);
        twin.shadow->visited = twin.object;
        pending.push_back(twin.shadow);
        return true;
    };

    for (std::size_t i = 0; i < root_count; ++i) {
        if (!keep(root(i))) {
            set_root(i, {});
        }
    }
    while (!pending.empty()) {
        const Twin from{pending.back()->visited.get(), pending.back()};
        pending.pop_back();
        for (std::size_t i = 0; i < from.shadow->edges.size(); ++i) {
            if (!keep(edge(from, i))) {
                set_edge(from, i, {});
            }
        }
    }

    std::erase_if(shadows_, [](const auto& shadow) { return shadow->visited == nullptr; });
    for (const auto& shadow : shadows_) {
        shadow->visited = nullptr;
    }
    return shadows_.size();
}

} // namespace tenure::test
