#include "scopes/scope_levels.hpp"

#include "heap/heap_core.hpp"
#include "native/thread_cache.hpp"
#include "roots/conservative.hpp"

namespace tenure::detail {

ScopeLevel& ScopeLevels::at(Depth depth) const {
    ScopeLevel* level = innermost_;
    while (level->depth != depth) {
        level = level->outer;
    }
    return *level;
}

void ScopeLevels::add_level() {
    ScopeLevel* last = &outermost_;
    while (last->inner != nullptr) {
        last = last->inner.get();
    }
    const UnscannedScope unscanned;
    last->inner = std::make_unique<ScopeLevel>();
    last->inner->outer = last;
    last->inner->depth = static_cast<Depth>(last->depth + 1);
}

void ScopeLevels::record_until(BufferKind kind, Address top) {
    if (marks_[kind] != 0 && marks_[kind] != top) {
        innermost_->fresh[kind].add({marks_[kind], top}, innermost_->depth);
        set_mark(kind, top);
    }
}

void ScopeLevels::record_newest() {
    for (const BufferKind kind : buffer_kinds) {
        record_until(kind, thread_.buffers.top_of(kind));
    }
}

ScopeLevels::Found ScopeLevels::find(Address address) const {
    for (ScopeLevel* level = innermost_; level != nullptr; level = level->outer) {
        for (Stretches* const part : level->parts()) {
            if (Stretches::Stretch* const stretch = part->find(address)) {
                return {part, stretch};
            }
        }
    }
    return {};
}

Object ScopeLevels::object_at(Address address) const {
    if (depth_of(address) == 0) {
        return {};
    }
    Address known_start = !is_newest(address) ? find(address).stretch->span.start
                          : newest(BufferKind::eden).contains(address)
                              ? marks_[BufferKind::eden]
                              : marks_[BufferKind::nursery];
    return walk_to_object(thread_.core.memory, address, known_start);
}

void ScopeLevels::relabel(Object object, Depth depth) const {
    const Found found = find(object.address());
    found.part->relabel(*found.stretch, object.extent(), depth);
}

} // namespace tenure::detail
