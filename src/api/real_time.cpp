#include "object/identity.hpp"
#include "os/modules.hpp"
#include "os/own_stack.hpp"
#include "runtime/heap_services.hpp"
#include "scopes/real_time_memory.hpp"

#include <tenure/attach.hpp>
#include <tenure/detail/hashing.hpp>
#include <tenure/immortal.hpp>
#include <tenure/real_time.hpp>
#include <tenure/scope.hpp>

namespace tenure {
namespace detail {
namespace {

Root<Array<std::byte>> make_arena(std::size_t bytes) {
    const Construction construction{type_handle<Array<std::byte>>, bytes, Placement::lasting};
    return static_cast<Array<std::byte>*>(construction.object());
}

// Uninterrupted, since a thread that is stopped while it changes the advice holds up all changes.
void keep_resident(HeapThread& thread, Object object) {
    {
        const BetweenPauses scope;
        thread.core.memory.regions.shelter(object.extent());
    }
    os::make_resident(object.extent());
}

/// Does now all that the library would otherwise do at its first use, with a lock, a system call or
/// a page fault.
void do_first_uses(Mutator& thread) {
    ListedType::register_all();
    CallerFrames::prepare(thread);
    hash_bytes("");
    fresh_seed();
    os::for_each_constant_segment(reinterpret_cast<Address>(&do_first_uses),
                                  [](Span segment) { os::read_pages(segment); });
    constexpr std::size_t stack_bytes = 96 * kib;
    const Address frame = address_of(__builtin_frame_address(0));
    const Span stack = thread.is_on_fiber() ? thread.stack() : os::own_stack(frame - stack_bytes);
    os::make_resident({std::max(stack.start, frame - stack_bytes), frame});
}

/// The dynamic linker binds a function, and makes a module's thread_locals, at their first use.
void rehearse() {
    try {
        scoped([] {
            Array<Ref<void>>* const array = make_array<Ref<void>>(1);
            (*array)[0] = make_array<Ref<void>>(0);
            static_cast<void>(identity_hash((*array)[0].get()));
            const Construction construction{type_handle<Array<std::byte>>, 1, Placement::fixed};
        });
    } catch (const OutOfMemory&) {
        return; // with so few bytes the thread can make nothing
    }
}

} // namespace

struct RealTimeState {
    RealTimeState(Heap& heap, std::size_t bytes) : attach{heap}, arena{make_arena(bytes)} {
        HeapThread& thread = running_thread("");
        const Address start = address_of(arena->data());
        const Span span{start, start + align_down(bytes, word_bytes)};
        keep_resident(thread, Object{address_of(arena.get())});
        do_first_uses(thread);
        blocking.emplace();
        memory.emplace(thread, span);
        rehearse();
    }

    Attach attach;
    Root<Array<std::byte>> arena;
    std::optional<Blocking> blocking;
    std::optional<RealTimeMemory> memory;
};

// A real-time thread must meet no page fault in it, and never need to write its header.
void keep_for_good(const void* pointer) {
    const StackPin pin{pointer};
    HeapThread& thread = running_thread("made an immortal object");
    const Object object{address_of(pointer)};
    HeapServices::of(thread).immortals.add(pointer);
    static_cast<void>(identity_hash(pointer));
    keep_resident(thread, object);
    const BetweenPauses scope;
    thread.core.memory.immortals.add(object);
}

} // namespace detail

RealTime::RealTime(Heap& heap, std::size_t bytes)
    : state_{std::make_unique<detail::RealTimeState>(heap, bytes)} {}

RealTime::~RealTime() = default;

} // namespace tenure
