#include "barriers/real_time_barriers.hpp"
#include "barriers/slow_path.hpp"
#include "native/scanned_memory.hpp"
#include "os/fatal.hpp"
#include "scopes/open_scopes.hpp"

#include <tenure/detail/barriers.hpp>
#include <tenure/detail/object_start.hpp>

namespace tenure::detail {
namespace {

/// False of a local, and of a Ref that a lambda has captured. Their targets cannot move, so their
/// colours mean nothing.
bool is_heap_slot(const HeapThread& thread, Slot slot) {
    if (thread.core.memory.regions.span().contains(slot.address())) [[likely]] {
        return !thread.core.memory.raw_words.contains(slot.address());
    }
    if (thread.core.config.check_refs && !is_local(thread.stack(), slot.address()) &&
        !ScannedMemory::may_contain(slot.address())) {
        fatal("-Xcheck:refs found a mistake: the Ref at %p is neither in this heap nor on this "
              "thread's stack. It is in malloc memory (a std::vector<Ref<T>>, the buffer of "
              "std::stable_sort), a global, or another heap. Use a Root, tenure::stable_sort or a "
              "scanned_allocator",
              pointer_to(slot.address()));
    }
    return false;
}

/// Does what must precede overwriting `word`, and returns its target.
Address prepare_store(HeapThread& thread, Slot slot, ColouredWord word) {
    word = word.is_immediate() ? ColouredWord{colour::armed} : word;
    return is_heap_slot(thread, slot) && word.has_any(thread.masks.store_bad)
               ? thread.core.barriers().before_store(thread, slot, word)
               : word.good_target();
}

ColouredWord good_word(const HeapThread& thread, const void* value) {
    return ColouredWord{address_of(value), thread.masks.good};
}

/// A narrow slot on a stack is outside the cage, so the cage's base comes from the thread and not
/// from the slot's address.
ColouredWord read(const SlowPath& path, Slot slot) {
    const ColouredWord word = path.read(slot);
    if (!slot.is_narrow() || !word.has_target()) {
        return word;
    }
    return ColouredWord{thread_block.base + word.good_target() % cage_bytes, word.colour()};
}

/// The word before a target outside the heap may be unreadable. The next collection reports such a
/// target, but a narrow word would silently drop the bits that show it to be elsewhere.
void check_target(const HeapThread& thread, Slot slot, const void* value) {
    if (thread.core.memory.regions.span().contains(address_of(value))) {
        checked_start(value, "a Ref");
    } else if (slot.is_narrow() && value != nullptr) {
        fatal("-Xcheck:refs found a mistake: a Ref to %p, which is outside this heap: a stack "
              "object, another heap's object, or garbage",
              value);
    }
}

/// The caller has polled, and stores the word next.
ColouredWord word_for(const HeapThread& thread, Slot slot, const void* value) {
    if (thread.core.config.check_refs) {
        check_target(thread, slot, value);
    }
    if (OpenScopes* const scopes = OpenScopes::if_open(thread)) {
        scopes->note_store(slot, address_of(value));
    }
    return good_word(thread, value);
}

TENURE_INLINE Word load_from(Slot slot) {
    const SlowPath path{"read a Ref"};
    const ColouredWord word = read(path, slot);
    const bool in_heap = is_heap_slot(path.thread, slot);
    if (word.is_immediate()) {
        return word.bits();
    }
    if (!word.has_any(path.thread.masks.load_bad)) {
        return word.good_target();
    }
    if (!in_heap) {
        replace_slot(slot, word, good_word(path.thread, pointer_to(word.good_target())));
        return word.good_target();
    }
    return path.thread.core.barriers().heal(path.thread, slot, word);
}

TENURE_INLINE void initialise_in(Slot slot, const void* value) {
    const SlowPath path{"made a Ref"};
    path.thread.poll();
    is_heap_slot(path.thread, slot);
    store_slot(slot, word_for(path.thread, slot, value));
}

TENURE_INLINE void store_in(Slot slot, Word bits) {
    const SlowPath path{"assigned a Ref"};
    prepare_store(path.thread, slot, read(path, slot));
    store_slot(slot, is_immediate(bits) ? ColouredWord{bits}
                                        : word_for(path.thread, slot, pointer_to(bits)));
}

TENURE_INLINE void* swap_in(Slot slot, const void* const* expected, const void* desired) {
    const SlowPath path{"used an AtomicRef"};
    for (;;) {
        const ColouredWord word = read(path, slot);
        void* const found = pointer_to(prepare_store(path.thread, slot, word));
        if ((expected != nullptr && found != *expected) ||
            replace_slot(slot, word, word_for(path.thread, slot, desired))) {
            return found;
        }
    }
}

/// The commonest store inside a scope: into one of its newest objects. Those are young, and newer
/// than any marking, so the old word does not matter.
template <class W>
TENURE_INLINE bool try_store_privately(W* slot, const void* value) {
    const Uninterrupted scope;
    if (is_tripped() || address_of(slot) >= thread_block.top ||
        address_of(slot) < Mutator::current()->watch.private_start) {
        return false;
    }
    __atomic_store_n(slot, Width<W>::encode(value), __ATOMIC_RELEASE); // as the inline barrier does
    return true;
}

template <class W>
TENURE_INLINE Word load_anywhere(W* slot) {
    if (const RealTimeMemory* const memory = own_real_time_memory) [[unlikely]] {
        return RealTimeBarriers{*memory}.load(slot);
    }
    return enter_slow_path<load_from>(slot);
}

template <class W>
TENURE_INLINE void initialise_anywhere(W* slot, const void* value) {
    if (try_store_privately(slot, value)) {
        return;
    }
    if (const RealTimeMemory* const memory = own_real_time_memory) [[unlikely]] {
        return RealTimeBarriers{*memory}.initialise(slot, address_of(value));
    }
    enter_slow_path<initialise_in>(slot, value);
}

template <class W>
TENURE_INLINE void store_anywhere(W* slot, Word bits) {
    if (!is_immediate(bits) && try_store_privately(slot, pointer_to(bits))) {
        return;
    }
    if (const RealTimeMemory* const memory = own_real_time_memory) [[unlikely]] {
        return RealTimeBarriers{*memory}.store(slot, bits);
    }
    enter_slow_path<store_in>(slot, bits);
}

template <class W>
TENURE_INLINE void* swap_anywhere(W* slot, const void* const* expected, const void* desired) {
    if (const RealTimeMemory* const memory = own_real_time_memory) [[unlikely]] {
        return RealTimeBarriers{*memory}.swap(slot, expected, desired);
    }
    return enter_slow_path<swap_in>(slot, expected, desired);
}

} // namespace

void report_unattached(const char* action) {
    if (own_real_time_memory != nullptr) {
        fatal("a real-time thread %s, which only an ordinary thread may do", action);
    }
    if (Mutator::current() == nullptr) {
        fatal("a thread that is not attached to a heap %s: put a tenure::Attach in its scope",
              action);
    }
    if (Mutator::current()->has_outlived_heap()) {
        fatal(
            "a thread %s after its heap was destroyed: call attach_this_thread() of the new heap, "
            "as it is not attached to that",
            action);
    }
    fatal("a thread %s inside a tenure::Blocking scope, where it is not attached", action);
}

Word load_value_slow(Word* slot) noexcept { return load_anywhere(slot); }
void store_value_slow(Word* slot, Word bits) noexcept { store_anywhere(slot, bits); }

// Any thread may make an integer, attached or not.
void initialise_immediate_slow(Word* slot, Word bits) noexcept {
    const BetweenPauses scope;
    store_slot(slot, ColouredWord{bits});
}

void* load_slow(Word* slot) noexcept { return pointer_to(load_value_slow(slot)); }
void initialise_slow(Word* slot, const void* value) noexcept { initialise_anywhere(slot, value); }
void store_slow(Word* slot, const void* value) noexcept { store_anywhere(slot, address_of(value)); }
void* swap_slow(Word* slot, const void* const* expected, const void* desired) noexcept {
    return swap_anywhere(slot, expected, desired);
}

#ifdef TENURE_COMPRESSED_REFS
void* load_slow(NarrowWord* slot) noexcept { return pointer_to(load_anywhere(slot)); }
void initialise_slow(NarrowWord* slot, const void* value) noexcept {
    initialise_anywhere(slot, value);
}
void store_slow(NarrowWord* slot, const void* value) noexcept {
    store_anywhere(slot, address_of(value));
}
void* swap_slow(NarrowWord* slot, const void* const* expected, const void* desired) noexcept {
    return swap_anywhere(slot, expected, desired);
}
#endif

} // namespace tenure::detail
