#include "barriers/object_start.hpp"

#include "barriers/slow_path.hpp"
#include "os/fatal.hpp"
#include "scopes/real_time_memory.hpp"

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace tenure::detail {
namespace {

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

void wait_out_pause() {
    if (!read_field(thread_block.busy)) {
        const BetweenPauses scope;
    }
}

Object search_for_object_around(Address address) {
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr) {
        return {};
    }
    if (own_real_time_memory != nullptr) {
        return own_real_time_memory->object_at(address);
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
        const std::uint64_t word = peek_at_word(at - word_bytes) & ~ignored;
        if (is_header(word) && address < claimed_end(word, Object{at}, span.end)) {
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
        fatal("%s must point to the start of an object, but was pointed at %s. A "
              "tenure::InteriorRef or a Root may point there",
              holder, describe_interior(pointer).data());
    }
}

void refuse_offset(std::ptrdiff_t offset, const char* holder) noexcept {
    fatal("%s must point to the start of an object, but was pointed at a base class, member or "
          "element at offset %td. "
          "Use a tenure::InteriorRef, which may point to any part of an object",
          holder, offset);
}

} // namespace tenure::detail
