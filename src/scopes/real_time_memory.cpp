#include "scopes/real_time_memory.hpp"

#include "heap/heap_core.hpp"
#include "references/member_storage.hpp"
#include "scopes/route.hpp"
#include "scopes/scope_levels.hpp"

#include <tenure/errors.hpp>

namespace tenure::detail {
namespace {

/// Runs the destructors of a stretch of the arena, that of a container's owner before those of its
/// elements. It has no memory for a list, so the age in a header marks a container's storage.
class ArenaDestructors {
public:
    explicit ArenaDestructors(Span objects) : objects_{objects} {}

    void run() const {
        const auto is_owner = [](Object object) {
            return object.header().is_finalizable() && object.header().age() == 0;
        };
        for_each_object_in(objects_, [&](Object object) {
            if (is_owner(object)) {
                mark_storage_of(object);
            }
        });
        for_each_object_in(objects_, [&](Object object) {
            if (is_owner(object)) {
                destroy_with_storage(object);
            }
        });
        for_each_object_in(objects_, destroy); // storage that a destructor has moved away
    }

private:
    static constexpr std::uint64_t storage_bit = std::uint64_t{1} << Header::age_shift;

    static void destroy(Object object) {
        if (const auto destructor = object.layout().info->destroy;
            destructor != nullptr && object.header().is_finalizable()) {
            set_finalizable(pointer_to(object.address()), false);
            destructor(pointer_to(object.address()));
        }
    }

    void mark_storage_of(Object owner) const {
        for_each_storage(owner, [&](Object storage) {
            if (objects_.contains(storage.address()) && storage.header().age() == 0) {
                storage.set_header(Header{storage.header().bits | storage_bit});
                mark_storage_of(storage);
            }
        });
    }

    void destroy_with_storage(Object owner) const {
        destroy(owner);
        for_each_storage(owner, [&](Object storage) {
            if (objects_.contains(storage.address()) && storage.header().age() != 0) {
                storage.set_header(Header{storage.header().bits & ~storage_bit});
                destroy_with_storage(storage);
            }
        });
    }

    const Span objects_;
};

} // namespace

RealTimeMemory::RealTimeMemory(HeapThread& thread, Span arena)
    : thread_{thread}, immortals_{thread.core.memory.immortals},
      heap_{thread.core.memory.regions.span()}, arena_{arena} {
    thread_block.top = arena.start;
    own_real_time_memory = this;
}

RealTimeMemory::~RealTimeMemory() { own_real_time_memory = nullptr; }

CallerFrames RealTimeMemory::frames_above(const Scope& scope) const {
    return {thread_, heap_, scope.frame};
}

Address RealTimeMemory::bump(std::size_t bytes) {
    if (bytes > arena_.end - thread_block.top) {
        throw OutOfMemory{"a real-time thread's scopes have used up the bytes of its RealTime"};
    }
    return std::exchange(thread_block.top, thread_block.top + bytes);
}

void RealTimeMemory::open(Scope& scope, Address frame) {
    scope = {.frame = frame, .base = thread_block.top, .outer = innermost_};
    if (frames_above(scope).may_point_into({scope.base, arena_.end})) {
        remember_earlier_words(scope);
    }
    scope.start = thread_block.top;
    innermost_ = &scope;
    write_field(thread_block.limit, arena_.end);
}

// Dead words often point to where an earlier scope had its objects, and are no escapes. Their list
// also moves this scope's objects, so a real escape does not write the very same word.
void RealTimeMemory::remember_earlier_words(const Scope& scope) {
    try {
        bump(word_bytes);
        frames_above(scope).for_each_pointer_into(
            {scope.base, arena_.end}, [&](StackWord word, Address byte, bool is_whole) {
                if (is_whole && Span{scope.base, arena_.end}.contains(byte)) {
                    *pointer_to<StackWord>(bump(sizeof word)) = word;
                }
            });
    } catch (const OutOfMemory&) {
        thread_block.top = scope.base;
        throw;
    }
    fill({scope.base, thread_block.top});
}

void RealTimeMemory::check_escapes(const ScopeOutcome& outcome) const {
    const Scope& scope = *innermost_;
    const Span made{scope.start, thread_block.top};
    const CallerFrames callers = frames_above(scope);
    // The store of a compressed Ref has been checked, so half a word is only data.
    const auto refusing = [&](Route route) {
        return [&, route](StackWord word, Address byte, bool is_whole) {
            const std::span earlier{pointer_to<StackWord>(scope.base + word_bytes),
                                    (scope.start - scope.base) / sizeof(StackWord)};
            const bool is_data = outcome.result_is_data && outcome.result.contains(word.at);
            if (is_whole && !is_data && made.contains(byte) &&
                std::ranges::count(earlier, word) == 0) {
                if (const Object object = object_at(byte)) {
                    refuse_escape(object, route);
                }
            }
        };
    };
    callers.for_each_pointer_in(outcome.result, refusing(Route::result));
    callers.for_each_pointer_in(outcome.exception, refusing(Route::exception));
    if (callers.may_point_into(made)) {
        callers.for_each_pointer_into(made, refusing(Route::local));
    }
}

void RealTimeMemory::close(const ScopeOutcome& outcome) {
    Scope& scope = *innermost_;
    if (thread_block.top != scope.start) {
        check_escapes(outcome);
    }
    for (Address done = scope.start; std::exchange(scope.has_destructors, false);) {
        ArenaDestructors{{std::exchange(done, thread_block.top), thread_block.top}}.run();
        check_escapes(outcome);
    }
    thread_.scope_tally.count.add(1);
    thread_.scope_tally.freed_bytes.add(thread_block.top - scope.start);
    thread_block.top = scope.base;
    innermost_ = scope.outer;
    if (innermost_ == nullptr) {
        write_field(thread_block.limit, Address{0});
    }
}

void* RealTimeMemory::allocate(TypeHandle& type, std::size_t length) {
    if (innermost_ == nullptr) {
        throw OutOfMemory{"a real-time thread has memory only inside tenure::scoped()"};
    }
    const Header header{registered_header(type)};
    const Layout& layout = layouts[header.type()];
    const std::size_t bytes =
        length > arena_.size() ? SIZE_MAX / 2
                               : align_up(layout.bytes + length * layout.element_bytes, word_bytes);
    const Address top = thread_block.top;
    const Address start =
        align_up(top + word_bytes, std::max(layout.info->alignment, word_bytes)) - word_bytes;
    bump(start - top + bytes);
    fill({top, start});
    std::memset(pointer_to(start), 0, bytes);
    const Object object = Object::starting_at(start);
    object.initialise_slots(layout, length, null_word);
    object.set_header(header);
    innermost_->has_destructors = innermost_->has_destructors || layout.info->destroy != nullptr;
    return pointer_to(object.address());
}

const RealTimeMemory::Scope& RealTimeMemory::scope_of(Address address) const {
    const Scope* scope = innermost_;
    while (address < scope->base) {
        scope = scope->outer;
    }
    return *scope;
}

Object RealTimeMemory::object_at(Address address) const {
    if (!is_scoped(address)) {
        return arena_.contains(address) ? Object{} : immortals_.object_at(address);
    }
    Address start = scope_of(address).base;
    while (start + chunk_bytes(start) <= address) {
        start += chunk_bytes(start);
    }
    const Object object = Object::starting_at(start);
    return object.header().is_filler() ? Object{} : object;
}

void RealTimeMemory::check_lifetime(Address holder, Address byte) const {
    const Scope& scope = scope_of(byte);
    if (is_scoped(holder) ? holder < scope.base : is_immortal(holder)) {
        refuse_escape(object_at(byte), Route::field);
    }
    if (is_scoped(holder)) {
        return;
    }
    if (frames_above(scope).span().contains(holder)) {
        refuse_escape(object_at(byte), Route::local);
    }
    if (!is_local({address_of(__builtin_frame_address(0)), scope.frame}, holder)) {
        refuse_escape(object_at(byte), Route::outside_heap);
    }
}

} // namespace tenure::detail
