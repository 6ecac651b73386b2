#include "scopes/open_scopes.hpp"

#include "heap/heap_core.hpp"
#include "native/scanned_memory.hpp"
#include "os/fatal.hpp"

namespace tenure::detail {
namespace {

void warn_of_unchecked_scope(Route route) {
    static constinit std::atomic<bool> has_warned{false};
    if (!has_warned.exchange(true)) {
        warn_briefly(
            "a scope that refuses escapes goes on in the ordinary heap, unchecked, because "
            "of %s. This is said only once",
            text_of(route));
    }
}

} // namespace

bool OpenScopes::try_open(Address frame, Escapes own_escapes) {
    const bool is_strict = own_escapes == Escapes::refuse;
    const std::optional<std::uint64_t> stamp = ScannedMemory::stamp_if_empty();
    const bool is_on_stack = thread_.stack().contains(frame);
    const bool were_bypassed = std::exchange(thread_.were_scopes_bypassed, false);
    // A scope whose frame is not above this one was left by longjmp().
    if (const ScopeLevel* const outer = levels.innermost();
        outer != nullptr && (!stamp || !is_on_stack || were_bypassed || outer->frame <= frame))
        [[unlikely]] {
        hand_over(stamp ? Route::other_stack : Route::scanned_memory);
    }
    if (!stamp || !is_on_stack) [[unlikely]] {
        escapes.unopened_scopes += stamp ? 0 : 1;
        if (is_strict) {
            warn_of_unchecked_scope(stamp ? Route::other_stack : Route::scanned_memory);
        }
        return true;
    }
    ScopeLevel* const level = levels.push();
    if (level == nullptr) [[unlikely]] {
        return false;
    }
    level->frame = frame;
    level->scanned_stamp = *stamp;
    level->strict_depth = is_strict                 ? level->depth
                          : level->outer != nullptr ? level->outer->strict_depth
                                                    : 0;
    loans.begin(*level);
    thread_.begin_watching_stores();
    // A scope that refuses escapes must be sure. For any other, a missed word only keeps an object.
    const Address unhaunted_from = std::exchange(thread_.buffers.unhaunted_from, frame);
    if (const Address end = level->strict_depth != 0 ? ~Address{0} : unhaunted_from; frame < end) {
        for (const BufferKind kind : buffer_kinds) {
            thread_.buffers.avoid_haunted(kind, end);
        }
    }
    return true;
}

CallerFrames OpenScopes::callers(Address end) const {
    return {thread_, thread_.core.memory.regions.span(), levels.innermost()->frame, end};
}

Address OpenScopes::lowest_haunted(Span free, Address frames_end) const {
    Address lowest = free.end;
    if (const CallerFrames frames = callers(frames_end); frames.may_point_into(free)) [[unlikely]] {
        frames.for_each_pointer_into(
            free, [&](StackWord /*word*/, Address byte, bool /*is_whole*/) {
                lowest = free.contains(byte) ? std::min(lowest, byte) : lowest;
            });
    }
    return lowest == free.end ? 0 : align_down(lowest, word_bytes);
}

// The word may come to point to the object for a good reason, so that is kept all the same. But it
// proves no escape.
void OpenScopes::remember_haunting(Span free) {
    if (levels.innermost()->strict_depth != 0) {
        callers().for_each_pointer_into(free, [&](StackWord word, Address byte, bool /*is_whole*/) {
            if (free.contains(byte) && !was_haunting(word)) {
                haunting_.push_back(word);
            }
        });
    }
}

void OpenScopes::check_store(Slot slot, Object value, Depth depth) {
    const Address at = slot.address();
    if (thread_.core.memory.regions.span().contains(at)) [[likely]] {
        if (const Depth holder = levels.depth_of(at); holder < depth) {
            thread_.watch.initialisers = tripped_mask; // see publish()
            escape(value, holder, Route::field);
        }
    } else if (const Span stack = thread_.stack(); !is_local(stack, at)) {
        publish(value, Route::outside_heap);
    } else if (const Depth strict = levels.at(depth).strict_depth;
               strict != 0 && stack.contains(at) && at >= levels.at(strict).frame) {
        refuse_escape(value, Route::local);
    }
}

// A constructor's stores need no check while its object is private to the innermost scope. But the
// constructor of one that escapes may still be running.
void OpenScopes::publish(Object object, Route route, Evidence evidence) {
    if (thread_.is_in_scope() && object && levels.depth_of(object.address()) != 0) {
        thread_.watch.initialisers = tripped_mask;
        escape(object, 0, route, evidence);
    }
}

void OpenScopes::escape(Object object, Depth to, Route route, Evidence evidence) {
    levels.record_newest();
    list_.clear();
    std::size_t traced_bytes = 0;
    const auto take = [&](Object taken, bool is_certain) {
        if (is_certain && evidence == Evidence::proof && levels.innermost()->strict_depth > to &&
            levels.at(levels.depth_of(taken.address())).strict_depth > to) {
            refuse_escape(taken, route);
        }
        levels.relabel(taken, to);
        if (to == 0) {
            count_escapes(taken.extent(), route);
        }
        if (taken.has_references()) {
            traced_bytes += taken.size();
            list_.push_back(taken.address());
        }
    };
    take(object, true);
    while (!list_.empty()) {
        // No collector can stop the thread meanwhile, so the work is bounded.
        if (traced_bytes > thread_.core.config.max_scope_bytes) {
            return hand_over(to == 0 ? route : Route::outgrown);
        }
        Object{list_.pop_back()}.for_each_slot([&](Slot slot) {
            const ColouredWord word = load_slot(slot);
            if (levels.depth_of(word.good_target()) <= to) {
                return;
            }
            // A stale word may hold the former address of an ordinary object, whose memory a scope
            // has taken since. Whatever is there now is kept to be safe.
            if (!word.has_any(thread_.masks.store_bad &
                              (colour::young_remap | colour::old_remap))) {
                take(Object{word.good_target()}, true);
            } else if (const Object there = levels.object_at(word.good_target())) {
                take(there, false);
            }
        });
    }
}

void OpenScopes::note_cell(Cell& cell) {
    const Object key{load_slot(&cell.key).good_target()};
    if (cell.kind == Cell::Kind::finalizer) {
        publish(key, Route::finalizer);
    } else if (cell.kind == Cell::Kind::interned) {
        publish(key, Route::interning);
    } else {
        // A collector may put the owner in its queue at any time.
        if (cell.has_queue) {
            publish(Object{load_slot(&cell.owner).good_target()}, Route::reference_queue);
        }
        if (thread_.is_in_scope()) {
            loans.lend(cell);
        }
    }
}

// C code may have the address of a pinned object, and use it on any thread while a Root holds it.
bool OpenScopes::lends_to_root(Address object) {
    if (levels.depth_of(object) != 0 &&
        thread_.core.memory.regions.kind_at(object) == RegionKind::fixed) {
        publish(Object{object}, Route::root, Evidence::suspicion);
    }
    return thread_.is_in_scope() && levels.depth_of(object) != 0;
}

void OpenScopes::note_pin(Address pointer) { publish(levels.object_at(pointer - 1), Route::pin); }

void OpenScopes::add_old(Object object) {
    levels.innermost()->kept.add(object.extent(), levels.innermost()->depth);
    remember_haunting(object.extent());
    // The scope's end would have to look at each of its slots.
    if (object.has_references() && object.size() > thread_.core.config.max_scope_bytes) {
        hand_over(Route::outgrown);
    }
}

void OpenScopes::add_apart(BufferKind kind, Span piece) {
    levels.innermost()->fresh[kind].add(piece, levels.innermost()->depth);
    remember_haunting(piece);
}

void OpenScopes::leave_buffer(BufferKind kind, Span rest) {
    levels.record_until(kind, rest.start);
    levels.innermost()->fresh[kind].add(rest, unused_depth);
    levels.set_mark(kind, 0);
}

std::size_t OpenScopes::bytes() const {
    std::size_t sum = 0;
    levels.for_each([&](ScopeLevel& level) {
        for (const Stretches* const part : level.parts()) {
            sum += part->bytes();
        }
    });
    return sum;
}

void OpenScopes::meet_collection() {
    if (Object sighted; loans.find_sighting(sighted)) {
        return forget_all(Route::other_thread, sighted);
    }
    if (bytes() > thread_.core.config.max_scope_bytes) {
        return forget_all(Route::outgrown, {});
    }
    loans.forget_escaped();
    // Without the fillers, which become the collector's to reuse.
    levels.for_each([&](ScopeLevel& level) {
        for (const BufferKind kind : buffer_kinds) {
            level.fresh[kind].for_each_run([&](Span run, Depth depth) {
                if (depth != 0 && depth != unused_depth) {
                    for_each_object_in(
                        run, [&](Object object) { level.kept.add(object.extent(), depth); });
                }
            });
            level.fresh[kind].clear();
        }
    });
}

// Also the kept objects that have escaped: a scope must not take their memory a second time.
std::span<const Address> OpenScopes::pins() {
    list_.clear();
    const auto pin = [&](Object object) { list_.push_back(object.address()); };
    levels.for_each([&](const ScopeLevel& level) {
        for (const Stretches::Stretch& stretch : level.kept.all()) {
            for_each_object_in(stretch.span, pin);
        }
    });
    loans.for_each_owner([&](Address owner) { pin(Object{owner}); });
    destructors.for_each_due(pin);
    return list_;
}

void OpenScopes::abandon() {
    if (&thread_ == Mutator::current() && !thread_.is_suspended()) {
        levels.record_newest();
    }
    for (const BufferKind kind : buffer_kinds) {
        levels.set_mark(kind, 0);
    }
    forget_all(Route::other_stack, {});
}

void OpenScopes::hand_over(Route route, Object sighted) {
    levels.record_newest();
    forget_all(route, sighted);
}

void OpenScopes::forget_all(Route route, Object sighted) {
    if (sighted && levels.at(levels.depth_of(sighted.address())).strict_depth != 0) {
        refuse_escape(sighted, route);
    }
    if (levels.innermost()->strict_depth != 0) {
        warn_of_unchecked_scope(route);
    }
    loans.end_all();
    while (ScopeLevel* const level = levels.innermost()) {
        for (Stretches* const part : level->parts()) {
            part->for_each_run([&](Span run, Depth depth) {
                if (depth != 0 && depth != unused_depth) {
                    count_escapes(run, route);
                }
            });
            part->clear();
        }
        close_innermost();
    }
}

void OpenScopes::count_escapes(Span span, Route route) {
    thread_.scope_tally.escaped_bytes.add(span.size());
    if (thread_.core.config.print_scope_escapes) {
        for_each_object_in(span, [&](Object object) { escapes.add(object, route); });
    }
}

} // namespace tenure::detail
