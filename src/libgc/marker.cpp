#include "libgc/marker.hpp"

#include "libgc/client.hpp"
#include "libgc/descriptors.hpp"
#include "os/futex.hpp"

namespace tenure::detail::libgc {

namespace {

bool reaches_anywhere(Reach reach) {
    return reach == Reach::anywhere || load_relaxed(GC_all_interior_pointers) != 0;
}

Span overlap(Span a, Span b) {
    const Address start = std::max(a.start, b.start);
    return {start, std::max(start, std::min(a.end, b.end))};
}

} // namespace

template <bool Anywhere>
__attribute__((always_inline)) inline void Marker::visit(Address word) {
    const Place object = arena_.locate(word);
    if (!object) {
        return;
    }
    const SlotBit white = arena_.white(object);
    if (!white.is_set()) {
        return;
    }
    if (const std::size_t offset = word - object.start;
        !Anywhere && offset != 0 &&
        (offset >= Kinds::displacement_limit || !load_relaxed(kinds.displacements[offset]))) {
        return;
    }
    if (!white.clear()) {
        return;
    }
    if (const std::size_t words = object.format->words_to_scan; words == 0) {
        marked_.pointer_free += object.bytes;
    } else {
        marked_.scanned += object.bytes;
        stack_.push_back(Grey::words(object.start, words));
    }
}

// Backwards, so that the first field's target is scanned first: the order in which most
// structures were allocated.
template <bool Anywhere>
__attribute__((always_inline)) inline void Marker::scan(Address start, Address end) {
    for (Address at = end; at > start;) {
        at -= word_bytes;
        visit<Anywhere>(word_at(at));
    }
}

__attribute__((noinline)) void Marker::shade(Address word, Reach reach) {
    reaches_anywhere(reach) ? visit<true>(word) : visit<false>(word);
}

void Marker::shade_words(Span memory, Reach reach) {
    const Address start = align_up(memory.start, word_bytes);
    const Address end = align_down(memory.end, word_bytes);
    reaches_anywhere(reach) ? scan<true>(start, end) : scan<false>(start, end);
}

void Marker::blacken(const Place& object) {
    if (arena_.white(object).clear()) {
        (object.format->words_to_scan == 0 ? marked_.pointer_free : marked_.scanned) +=
            object.bytes;
    }
}

void Marker::shade_contents(const Place& object) {
    if (object.format->words_to_scan == 0) {
        return;
    }
    // Unlike scan_object(), this leaves no part of the object itself on the stack.
    const Descriptor descriptor = descriptor_of(object);
    if (object.format->kind != typed_array_kind && tag_of(descriptor) == Tag::length) {
        shade_words({object.start, object.start + std::min(descriptor, object.bytes)},
                    Reach::as_heap_word);
    } else {
        scan_object(object, object.extent());
    }
}

void Marker::scan_object(const Place& object, Span part) {
    if (object.format->kind == typed_array_kind) {
        scan_array(object, part);
        return;
    }
    const Kind& kind = kinds[object.format->kind];
    const Descriptor descriptor = descriptor_of(object);
    // A write to the descriptor changes the meaning of all the rest.
    if (const std::optional<std::size_t> offset = descriptor_offset(kind, object.bytes);
        offset && part.contains(object.start + *offset)) {
        scan_as(descriptor, object.extent());
    } else if (tag_of(descriptor) == Tag::length) {
        const Span words =
            overlap({object.start, object.start + std::min(descriptor, object.bytes)}, part);
        scan_as(align_down(words.size(), word_bytes), words);
    } else if (!is_client_procedure(descriptor) || part.contains(object.start) ||
               kind.is_always_scanned) { // a marked object's procedure is listed already
        scan_as(descriptor, object.extent());
    }
}

// The shape is written before the program has the array, so a write to it adds no pointer.
void Marker::scan_array(const Place& object, Span part) {
    const Address shape = object.extent().end - sizeof(ArrayShape);
    const std::size_t stride = word_at(shape + offsetof(ArrayShape, element_bytes));
    const Descriptor descriptor = word_at(shape + offsetof(ArrayShape, descriptor));
    if (stride == 0) {
        return;
    }
    const std::size_t count =
        std::min(word_at(shape + offsetof(ArrayShape, count)), (shape - object.start) / stride);
    const Span elements = overlap({object.start, object.start + count * stride}, part);
    for (Address element = elements.start - (elements.start - object.start) % stride;
         element < elements.end; element += stride) {
        scan_as(descriptor, {element, element + stride});
    }
}

void Marker::scan_as(Descriptor descriptor, Span memory) {
    const std::size_t words = memory.size() / word_bytes;
    const auto visit_word = [&](std::size_t index) {
        if (index < words) {
            shade(word_at(memory.start + index * word_bytes), Reach::as_heap_word);
        }
    };
    if (tag_of(descriptor) == Tag::length) {
        // A long object goes on the stack in pieces, which markers can share.
        constexpr std::size_t piece = 512;
        std::size_t left = std::min(descriptor / word_bytes, words);
        for (; left > piece; left -= piece) {
            stack_.push_back(Grey::words(memory.start + (left - piece) * word_bytes, piece));
        }
        shade_words({memory.start, memory.start + left * word_bytes}, Reach::as_heap_word);
    } else if (tag_of(descriptor) == Tag::bitmap) {
        for (Descriptor bits = descriptor & ~Descriptor{3}; bits != 0; bits &= bits - 1) {
            visit_word(63 - static_cast<std::size_t>(std::countr_zero(bits)));
        }
    } else if (tag_of(descriptor) != Tag::procedure) {
        return;
    } else if (procedure_index(descriptor) != long_bitmap_index) {
        procedures_.add({memory.start, descriptor});
    } else {
        const auto* const bitmap = pointer_to<const LongBitmap>(descriptor >> 8);
        const auto* const bits = reinterpret_cast<const std::uint64_t*>(bitmap + 1);
        for (std::size_t word = 0; word * 64 < bitmap->words; ++word) {
            for (std::uint64_t left = bits[word]; left != 0; left &= left - 1) {
                visit_word(word * 64 + static_cast<std::size_t>(std::countr_zero(left)));
            }
        }
    }
}

bool Marker::still_applies(ProcedureCalls::Call call) const {
    const Place object = arena_.locate(call.object);
    if (!object || !arena_.used(object).is_set()) {
        return false;
    }
    const bool is_root = kinds[object.format->kind].is_always_scanned;
    return (is_root || !arena_.white(object).is_set()) &&
           (object.format->kind == typed_array_kind ||
            (object.start == call.object && descriptor_of(object) == call.descriptor));
}

void Marker::call_procedure(ProcedureCalls::Call call) {
    // GC_mark_and_push() goes straight to this marker, so few procedures use any of this room.
    constexpr std::size_t room = 256;
    std::array<MarkEntry, room> pushed;
    MarkEntry* top = pushed.data() + 1;
    *top = {call.object, call.descriptor};
    while (top > pushed.data()) {
        const MarkEntry entry = *top--;
        if (!is_client_procedure(entry.descriptor)) {
            const Place object = arena_.locate(entry.start);
            const Address end = object ? object.extent().end : entry.start + entry.descriptor;
            if (tag_of(entry.descriptor) == Tag::length) {
                shade_words({entry.start, std::min(end, entry.start + entry.descriptor)},
                            Reach::as_heap_word);
            } else {
                scan_as(entry.descriptor, {entry.start, object ? end : ~Address{0}});
            }
        } else if (const MarkProcedure mark = kinds.procedures[procedure_index(entry.descriptor)]) {
            top = mark(pointer_to(entry.start), top, pushed.data() + room, entry.descriptor >> 8);
        } else {
            abort_client("an object's descriptor names a mark procedure that does not exist");
        }
    }
}

void Marker::rescan_words(Span memory) {
    const ArenaView arena = arena_; // in registers
    for (Address at = memory.start; at < memory.end; at += word_bytes) {
        __builtin_prefetch(pointer_to(at + 512));
        if (const Address word = word_at(at); arena.may_be_white(word)) [[unlikely]] {
            shade(word, Reach::as_heap_word);
        }
    }
}

void Marker::rescan(Span pages) {
    const Place first = arena_.locate(pages.start);
    if (!first) {
        return;
    }
    const BlockFormat& format = *first.format;
    const Address base = arena_.start_of(first.span);
    const std::size_t last = format.slot_at(pages.end - 1 - base);
    const bool is_root = load_relaxed(kinds[format.kind].is_always_scanned);
    const Kind& kind = kinds[format.kind];
    const bool is_all_words = kind.adds_size && kind.descriptor == 0;
    for (std::size_t word = first.slot / 64; word <= last / 64; ++word) {
        // Acquire: pairs with the release in Spans::take_slots().
        std::uint64_t slots = __atomic_load_n(&arena_.used(first.span)[word], __ATOMIC_ACQUIRE);
        slots &= is_root ? slots : ~load_relaxed(arena_.white(first.span)[word]);
        slots &= word == first.slot / 64 ? ~std::uint64_t{0} << first.slot % 64 : slots;
        slots &= word == last / 64 ? ~std::uint64_t{0} >> (63 - last % 64) : slots;
        while (slots != 0) {
            const auto bit = static_cast<std::size_t>(std::countr_zero(slots));
            const std::size_t slot = word * 64 + bit;
            const Place object{base + slot * first.bytes, first.bytes, first.span, slot, &format};
            if (is_all_words) { // neighbours are read as one
                const auto count = static_cast<std::size_t>(std::countr_one(slots >> bit));
                rescan_words(overlap({object.start, object.start + count * first.bytes}, pages));
                slots &= slots + (slots & -slots);
            } else {
                scan_object(object, pages);
                slots &= slots - 1;
            }
        }
    }
}

// Entries wait in a short queue while their memory is fetched. See Cher, Hosking and Vijaykumar,
// "Software Prefetching for Mark-Sweep Garbage Collection", 2004.
template <bool Anywhere>
bool Marker::drain(const Interrupt& interrupt) {
    constexpr std::size_t depth = 16;
    constexpr std::ptrdiff_t words_between_checks = 2048;
    std::array<Grey, depth> queue;
    std::size_t head = 0;
    std::size_t tail = 0;
    for (std::ptrdiff_t credit = words_between_checks;;) {
        while (tail - head < depth && !stack_.empty()) {
            const Grey fetched = stack_.pop_back();
            __builtin_prefetch(pointer_to(fetched.start()));
            queue[tail++ % depth] = fetched;
        }
        if (head == tail) {
            return true;
        }
        const Grey grey = queue[head++ % depth];
        if (grey.is_described()) [[unlikely]] {
            const Place object = arena_.locate(grey.start());
            scan_object(object, object.extent());
            credit -= static_cast<std::ptrdiff_t>(object.bytes / word_bytes);
        } else {
            grey.is_written() ? rescan(grey.extent())
                              : scan<Anywhere>(grey.start(), grey.extent().end);
            credit -= static_cast<std::ptrdiff_t>(grey.count());
        }
        if (credit <= 0) [[unlikely]] {
            credit = words_between_checks;
            while (head != tail) {
                stack_.push_back(queue[--tail % depth]);
            }
            if (interrupt()) {
                return false;
            }
            pool_.share_if_wanted(stack_);
        }
    }
}

bool Marker::work(const Interrupt& interrupt) {
    hand_over();
    for (os::Backoff backoff; !pool_.is_drained();) {
        if (pool_.take(stack_)) {
            const bool is_done = reaches_anywhere(Reach::as_heap_word) ? drain<true>(interrupt)
                                                                       : drain<false>(interrupt);
            pool_.finish(stack_);
            if (!is_done) {
                return pool_.is_drained();
            }
            backoff = {};
        } else {
            backoff.wait();
        }
        if (!pool_.is_drained() && interrupt()) {
            return false;
        }
    }
    return true;
}

} // namespace tenure::detail::libgc
