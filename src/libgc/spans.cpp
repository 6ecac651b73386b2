#include "libgc/spans.hpp"

namespace tenure::detail::libgc {

namespace {

std::uint16_t words_to_scan(const Kind& kind, std::size_t bytes) {
    if (!kind.has_pointers()) {
        return 0;
    }
    const Descriptor descriptor = kind.descriptor_for(bytes);
    if (bytes > largest_small_bytes || tag_of(descriptor) != Tag::length) {
        return BlockFormat::described;
    }
    return static_cast<std::uint16_t>(std::min(descriptor, bytes) / word_bytes);
}

/// Filling the few free slots of a span would cost more, in written pages, than they are worth.
bool has_useful_room(const SpanState& state) {
    return (state.slots - state.used_slots) * 8 >= state.slots;
}

} // namespace

Spans::Spans(const ArenaView& arena, bool uses_huge_pages)
    : arena_{arena}, zones_{Zone{arena, 0, arena.block_count() / 2, uses_huge_pages},
                            Zone{arena, arena.block_count() / 2, arena.block_count() / 2,
                                 uses_huge_pages}} {}

SpanState* Spans::create(unsigned kind, std::size_t bytes, std::size_t growth_bytes, Span& stale) {
    const bool is_large = bytes > largest_small_bytes;
    const unsigned size_class = is_large ? large_class : class_for(bytes);
    bytes = is_large ? align_up(bytes, granule_bytes) : size_classes[size_class].bytes;
    const std::size_t blocks =
        is_large ? align_up(bytes, block_bytes) / block_bytes : size_classes[size_class].blocks;
    Zone& zone = zone_for(kind);
    const std::optional<Zone::Run> run = zone.find(blocks);
    if (!run || run->fresh_bytes > growth_bytes) {
        return nullptr;
    }
    zone.take(*run);
    stale = run->stale;

    SpanState& state = arena_.state(run->first);
    state = {.next = nullptr,
             .blocks = static_cast<std::uint32_t>(blocks),
             .slots = is_large ? std::uint16_t{1} : size_classes[size_class].slots,
             .used_slots = 0,
             .is_listed = false,
             .sweep_parity = sweep_parity_};
    for (std::uint32_t index = 0; index < blocks; ++index) {
        BlockFormat& format = arena_.format(run->first + index);
        // Relaxed: see ArenaView::may_be_white().
        store_relaxed(format.reciprocal,
                      is_large ? 0 : static_cast<std::uint32_t>(0xFFFF'FFFF / bytes + 1));
        store_relaxed(format.blocks_before, index);
        format.words_to_scan = words_to_scan(kinds[kind], bytes);
        format.kind = static_cast<std::uint8_t>(kind);
        format.size_class = static_cast<std::uint8_t>(size_class);
        // Release: pairs with the acquire in BlockFormat::object_bytes().
        __atomic_store_n(&format.granules, static_cast<std::uint32_t>(bytes / granule_bytes),
                         __ATOMIC_RELEASE);
    }
    if (!is_large) {
        list(run->first);
    }
    return &state;
}

void Spans::destroy(BlockIndex span) {
    const std::size_t blocks = arena_.state(span).blocks;
    for (BlockIndex block = span; block < span + blocks; ++block) {
        store_relaxed(arena_.format(block).granules, 0); // no marking is running
    }
    zone_for(arena_.format(span).kind).put_back(span, blocks);
}

void Spans::list(BlockIndex span) {
    const BlockFormat& format = arena_.format(span);
    SpanList& spans = with_room_[format.kind][format.size_class];
    SpanState& state = arena_.state(span);
    state.is_listed = true;
    state.next = nullptr;
    (spans.head == nullptr ? spans.head : spans.tail->next) = &state;
    spans.tail = &state;
}

void Spans::claim(unsigned kind, std::size_t bytes, std::size_t most_bytes,
                  std::size_t growth_bytes, Claim& claim) {
    claim.count = 0;
    SpanList* const spans =
        bytes > largest_small_bytes ? nullptr : &with_room_[kind][class_for(bytes)];
    SpanState* state = spans == nullptr ? nullptr : spans->head;
    if (state == nullptr && (state = create(kind, bytes, growth_bytes, claim.stale)) == nullptr) {
        return;
    }
    const BlockIndex span = arena_.span_of(*state);
    claim.start = arena_.start_of(span);
    claim.object_bytes = arena_.format(span).object_bytes();
    choose_slots(span, std::max<std::size_t>(1, most_bytes / claim.object_bytes), claim);
    take_slots(span, claim);
    if (spans != nullptr && state->used_slots == state->slots) {
        spans->head = state->next;
        state->is_listed = false;
    }
    store_relaxed(used_bytes_, used_bytes_ + claim.bytes());
    count_allocation(claim.bytes());
    uncollectable_bytes_ += kinds[kind].is_collectable ? 0 : claim.bytes();
}

void Spans::choose_slots(BlockIndex span, std::size_t most, Claim& claim) const {
    const SpanState& state = arena_.state(span);
    const SpanBitmap& used = arena_.used(span);
    std::size_t word = 0;
    while (used[word] == ~std::uint64_t{0}) {
        ++word;
    }
    claim.first_word = word;
    for (; word < state.bitmap_words() && claim.count < most; ++word) {
        std::uint64_t taken = ~used[word];
        if (const std::size_t left = state.slots - word * 64; left < 64) {
            taken &= (std::uint64_t{1} << left) - 1;
        }
        if (claim.count + static_cast<std::size_t>(std::popcount(taken)) > most) {
            std::uint64_t rest = taken;
            for (std::size_t count = claim.count; count < most; ++count) {
                rest &= rest - 1;
            }
            taken &= ~rest;
        }
        claim.slots[word] = taken;
        claim.count += static_cast<std::size_t>(std::popcount(taken));
    }
    claim.end_word = word;
}

void Spans::take_slots(BlockIndex span, Claim& claim) {
    const Kind& kind = kinds[arena_.format(span).kind];
    if (kind.is_self_describing() && claim.object_bytes > largest_small_bytes) {
        const Span stale = std::exchange(claim.stale, {});
        clear_words(stale.start, stale.size());
    } else if (kind.is_self_describing()) {
        claim.for_each_object([&](Address object) { clear_words(object, claim.object_bytes); });
    }
    for (std::size_t word = claim.first_word; word < claim.end_word; ++word) {
        // White first, or a rescan could take the slot for a marked one.
        if (kind.is_collectable) {
            __atomic_fetch_or(&arena_.white(span)[word], claim.slots[word], __ATOMIC_SEQ_CST);
        }
        // Release: pairs with the acquire in Marker::rescan().
        std::uint64_t& used = arena_.used(span)[word];
        __atomic_store_n(&used, used | claim.slots[word], __ATOMIC_RELEASE);
    }
    SpanState& state = arena_.state(span);
    state.used_slots = static_cast<std::uint16_t>(state.used_slots + claim.count);
}

void Spans::give_back(const Place& place, bool is_marking) {
    if (!arena_.used(place).clear()) {
        return;
    }
    const bool was_white = arena_.white(place).clear();
    if (!kinds[place.format->kind].is_collectable) {
        uncollectable_bytes_ -= place.bytes;
    } else if (!was_white) {
        marked_bytes_ = minus_or_zero(marked_bytes_, place.bytes);
    }
    SpanState& state = arena_.state(place.span);
    --state.used_slots;
    const bool is_large = place.format->size_class == large_class;
    if (is_large && is_marking) {
        return; // it is garbage like any other, and counts as used until the marking ends
    }
    store_relaxed(used_bytes_, minus_or_zero(used_bytes_, place.bytes));
    if (is_large) {
        destroy(place.span);
    } else if (is_swept(place.span) && !state.is_listed && has_useful_room(state)) {
        list(place.span);
    }
}

void Spans::whiten(BlockIndex span) {
    if (kinds[arena_.format(span).kind].is_collectable) {
        std::copy_n(arena_.used(span).begin(), arena_.state(span).bitmap_words(),
                    arena_.white(span).begin());
    }
}

void Spans::end_marking(std::size_t bytes) {
    marked_bytes_ += bytes;
    store_relaxed(used_bytes_, std::min(used_bytes_, marked_bytes_ + uncollectable_bytes_));
    sweep_parity_ = !sweep_parity_;
    with_room_ = {};
}

void Spans::note_swept(BlockIndex span) {
    SpanState& state = arena_.state(span);
    state.sweep_parity = sweep_parity_;
    state.is_listed = false;
    if (state.used_slots == 0) {
        destroy(span);
    } else if (has_useful_room(state)) {
        list(span);
    }
}

std::size_t Spans::release(std::size_t bytes) {
    const std::size_t fuller = zones_[0].spare_bytes() >= zones_[1].spare_bytes() ? 0 : 1;
    const std::size_t released = zones_[fuller].release(bytes);
    return released + zones_[1 - fuller].release(minus_or_zero(bytes, released));
}

} // namespace tenure::detail::libgc
