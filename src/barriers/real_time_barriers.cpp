#include "barriers/real_time_barriers.hpp"

#include "os/fatal.hpp"

namespace tenure::detail {
namespace {

// A collector may be moving the object, so not even its type can be read.
[[noreturn]] void refuse_ordinary(const RealTimeMemory& memory, Slot slot, const char* action) {
    const Object holder = memory.object_at(slot.address());
    fatal("a real-time thread %s a reference to an ordinary object, in %s%.400s. It may use only "
          "immortal objects, and those of its own scopes",
          action, holder ? "an object of type " : "a variable",
          holder ? holder.layout().info->name.c_str() : "");
}

} // namespace

Word RealTimeBarriers::checked_content(ColouredWord word, Slot slot, const char* action) const {
    if (!word.has_target()) {
        return word.is_immediate() ? word.bits() : 0;
    }
    // A narrow slot on the stack is outside the cage.
    const Address target =
        slot.is_narrow() ? thread_block.base + word.good_target() % cage_bytes : word.good_target();
    if (!memory_.is_scoped(target) && !memory_.is_immortal(target)) {
        refuse_ordinary(memory_, slot, action);
    }
    return target;
}

ColouredWord RealTimeBarriers::word_for(Slot slot, Word bits) const {
    if (is_immediate(bits)) {
        return ColouredWord{bits};
    }
    if (memory_.is_scoped(bits)) {
        memory_.check_lifetime(slot.address(), bits);
    } else if (bits != 0 && !memory_.is_immortal(bits)) {
        refuse_ordinary(memory_, slot, "stored");
    }
    return ColouredWord{bits, colour::armed};
}

Word RealTimeBarriers::load(Slot slot) const {
    return checked_content(load_slot_in_order(slot), slot, "read");
}

void RealTimeBarriers::initialise(Slot slot, Word bits) const {
    store_slot(slot, word_for(slot, bits));
}

void RealTimeBarriers::store(Slot slot, Word bits) const {
    if (memory_.is_immortal(slot.address())) {
        static_cast<void>(checked_content(load_slot(slot), slot, "overwrote"));
    } else if (memory_.is_ordinary(slot.address())) {
        fatal("a real-time thread stored a reference in an ordinary object. It may use only "
              "immortal objects, and those of its own scopes");
    }
    initialise(slot, bits);
}

void* RealTimeBarriers::swap(Slot slot, const void* const* expected, const void* desired) const {
    if (memory_.is_ordinary(slot.address())) {
        store(slot, 0); // which refuses
    }
    for (;;) {
        const ColouredWord word = load_slot_in_order(slot);
        void* const found = pointer_to(checked_content(word, slot, "read"));
        if ((expected != nullptr && found != *expected) ||
            replace_slot(slot, word, word_for(slot, address_of(desired)))) {
            return found;
        }
    }
}

} // namespace tenure::detail
