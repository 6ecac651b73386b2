#include "barriers/object_start.hpp"

#include "barriers/slow_path.hpp"
#include "os/fatal.hpp"

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace tenure::detail {
namespace {

/// Hidden from the sanitizers: it may read a member that another thread is writing or, for a wild
/// pointer, free memory.
__attribute__((no_sanitize("address", "thread"))) std::uint64_t peek_at_word(Address address) {
    return *reinterpret_cast<const volatile std::uint64_t*>(address);
}

/// Whether `word`, just before `object`, is the header of one that holds `address` and ends by
/// `limit`. Nothing is trusted, since the word may be data that only looks like a header.
bool is_header_around(std::uint64_t word, Object object, Address address, Address limit) {
    if (!is_header(word) || layouts[Header{word}.type()].info == nullptr) {
        return false;
    }
    const Layout& layout = layouts[Header{word}.type()];
    const std::size_t room = limit - object.start();
    if (layout.bytes > room) {
        return false;
    }
    const std::size_t length =
        layout.element_bytes == 0
            ? 0
            : peek_at_word(object.address() + layout.length_word * word_bytes);
    const std::size_t bytes = align_up(layout.bytes + length * layout.element_bytes, word_bytes);
    return length < room && bytes <= room && address < object.start() + bytes;
}

/// A pause sets the `kept` bit of pinned objects, so that is_header() rejects them, and a thread
/// that was dozing may have woken during one.
void wait_out_pause() {
    if (!read_field(thread_block.busy)) {
        const BetweenPauses scope;
    }
}

bool is_interior(const void* pointer) {
    wait_out_pause();
    return !is_header(word_before(pointer));
}

using InteriorText = std::array<char, 512>;

/// Completes "... points to".
InteriorText describe_interior(const void* pointer) {
    InteriorText text{};
    if (const Object object = search_for_object_around(address_of(pointer))) {
        std::snprintf(text.data(), text.size(),
                      "offset %zu of an object of type %.300s: a member, an element, or a base "
                      "class that is not at offset zero",
                      address_of(pointer) - object.address(), object.layout().info->name.c_str());
    } else {
        std::snprintf(text.data(), text.size(), "%p, which is in no object", pointer);
    }
    return text;
}

} // namespace

Object search_for_object_around(Address address) {
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr) {
        return {};
    }
    wait_out_pause();
    Regions& regions = HeapThread::of(*mutator).core.memory.regions;
    if (!regions.span().contains(address) || regions.kind_at(address) == RegionKind::free) {
        return {};
    }
    const std::size_t region = regions.index_of(address);
    if (!is_walkable(regions.kind(region))) {
        const Object object = regions.humongous_object(region);
        return address >= object.address() && address < object.extent().end ? object : Object{};
    }
    // A pause sets the `kept` bit of the objects that it leaves in place, which a thread inside
    // Blocking can see.
    const std::uint64_t ignored = mutator->is_suspended() ? Header::kept_bit : 0;
    const Span span = regions[region].span;
    for (Address at = align_down(address, word_bytes); at > span.start; at -= word_bytes) {
        if (is_header_around(peek_at_word(at - word_bytes) & ~ignored, Object{at}, address,
                             span.end)) {
            return Object{at};
        }
    }
    return {};
}

void require_start(const void* pointer, const char* role) {
    if (!is_header(word_before(pointer)) && is_interior(pointer)) [[unlikely]] {
        throw std::invalid_argument{std::string{"tenure: "} + role +
                                    " must be at the start of its object, but the pointer is to " +
                                    describe_interior(pointer).data()};
    }
}

// An address outside the heap is left to -Xcheck:refs, as it is for a Ref.
void refuse_interior(const void* pointer, const char* holder) noexcept {
    const Regions& regions = running_thread("stored a reference").core.memory.regions;
    if (regions.span().contains(address_of(pointer)) && is_interior(pointer)) {
        fatal("%s must point to the start of an object, but was pointed at %s", holder,
              describe_interior(pointer).data());
    }
}

void refuse_conversion(std::ptrdiff_t offset, const char* holder) noexcept {
    fatal("%s must point to the start of an object, but was pointed at a base class at offset %td. "
          "Make that class the first base, or point to the derived class",
          holder, offset);
}

} // namespace tenure::detail
