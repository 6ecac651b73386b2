#pragma once

#include <tenure/array.hpp>
#include <tenure/make.hpp>
#include <tenure/pin.hpp>

// What the containers share. Every slot of their storage holds a constructed element at all times,
// and is only ever assigned: a constructor would erase the colours that a collector left there.

namespace tenure::detail {

/// Holds no reference, so a leftover copy keeps nothing alive.
template <class T>
inline constexpr bool is_plain = std::is_trivially_copy_constructible_v<T>;

/// A function, so that a container can be declared while `T` is still incomplete.
template <class T>
constexpr void check_element() {
    static_assert(std::is_default_constructible_v<T> && std::is_move_assignable_v<T>,
                  "tenure: a container's elements must be default-constructible and assignable. "
                  "Hold any other type, such as String, through a tenure::Ref");
}

/// Makes a slot that is no longer in use keep nothing alive.
template <class T>
void vacate(T& slot) {
    if constexpr (!is_plain<T>) {
        slot = T();
    }
}

/// An address in the object that `iterator` walks over, if it has one, for a Pin.
template <class Iterator>
const void* storage_of(const Iterator& iterator) noexcept {
    if constexpr (std::contiguous_iterator<Iterator>) {
        return std::to_address(iterator);
    } else {
        return nullptr;
    }
}

/// Throws std::out_of_range. `container` completes "out of range for ...".
[[noreturn]] TENURE_SLOW void throw_bad_index(const char* container, std::size_t index,
                                              std::size_t size);

} // namespace tenure::detail
