#pragma once

#include <tenure/detail/reference_offsets.hpp>

#include <cstring>

// Changes which `T` is in a piece of a live object, without running a constructor there. A
// constructor's stores would skip the store barrier, and erase the arming of its slots.

namespace tenure::detail {

/// Hands each slot of the `T` at `place` to `write_slot(slot, offset)`, and each other piece of it
/// to `write_data(offset, bytes)`. It all folds into a few stores once it is inlined.
template <class T, class WriteSlot>
class PieceWriter {
public:
    static constexpr bool describes_managed_type = false;

    PieceWriter(std::byte* place, WriteSlot write_slot) : place_{place}, write_slot_{write_slot} {}

    template <class WriteData>
    void write(WriteData write_data) {
        ReferenceWalk<PieceWriter>{*this}.template over<T>(place_, nullptr);
#pragma GCC unroll 16
        for (std::size_t i = 0; i < pieces; ++i) {
            if (!in_slot_[i]) {
                write_data(i * piece_bytes, piece_bytes);
            }
        }
        write_data(pieces * piece_bytes, sizeof(T) % piece_bytes);
    }

    template <class Slot>
    void slot(Slot* reference, const FieldPath*) {
        const auto offset =
            static_cast<std::size_t>(reinterpret_cast<std::byte*>(reference) - place_);
        write_slot_(reference, offset);
        in_slot_[offset / piece_bytes] = true;
        in_slot_[(offset + sizeof(Slot) - 1) / piece_bytes] = true;
    }

    void storage(const void*) {}

private:
    static constexpr std::size_t piece_bytes = sizeof(RefWord);
    static constexpr std::size_t pieces = sizeof(T) / piece_bytes;

    std::byte* place_;
    WriteSlot write_slot_;
    bool in_slot_[pieces + 1]{};
};

template <class T, class WriteSlot>
void blank(std::byte* place, WriteSlot null_slot) {
    PieceWriter<T, WriteSlot>{place, null_slot}.write(
        [place](std::size_t offset, std::size_t bytes) { std::memset(place + offset, 0, bytes); });
}

/// For a constructor: makes room for a `T`, with null references and zeros between them.
template <class T>
__attribute__((flatten)) void initialise_blank(std::byte* place) {
    blank<T>(place, []<class Slot>(Slot* slot, std::size_t) { ::new (slot) Slot{}; });
}

/// Makes the `T` at `place`, which needs no destructor, keep nothing alive.
template <class T>
__attribute__((flatten)) void overwrite_with_blank(std::byte* place) {
    blank<T>(place, []<class Slot>(Slot* slot, std::size_t) { *slot = Slot{}; });
}

/// Moves a `T` as a collector would, by its bytes, over one that is blank.
template <class T>
__attribute__((flatten)) void overwrite(std::byte* place, const std::byte* source) {
    const auto copy_slot = [source]<class Slot>(Slot* slot, std::size_t offset) {
        *slot = *reinterpret_cast<const Slot*>(source + offset);
    };
    PieceWriter<T, decltype(copy_slot)>{place, copy_slot}.write(
        [place, source](std::size_t offset, std::size_t bytes) {
            std::memcpy(place + offset, source + offset, bytes);
        });
}

} // namespace tenure::detail
