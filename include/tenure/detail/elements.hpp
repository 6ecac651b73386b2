#pragma once

#include <tenure/array.hpp>
#include <tenure/make.hpp>
#include <tenure/pin.hpp>

// What the containers share. Every slot of their storage holds a constructed element at all times,
// and is only ever assigned: a constructor would erase the colours that a collector left there. The
// exception is a type that is sure to hold no reference, and so no colour.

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

template <class T>
inline constexpr bool is_flat = is_slot<T> || std::is_trivially_copyable_v<T>;

/// Storage whose slots, which consist of `Parts`, are all ready to be assigned.
template <class Slot, class... Parts>
Array<Slot>* make_storage(std::size_t count) {
    (check_element<Parts>(), ...);
    if constexpr (moves<Slot> && (is_flat<Parts> && ...)) {
        // Zeros and nulls will do. Assigning each slot of a large array would dirty every card.
        if constexpr (is_plain<Slot>) {
            return static_cast<Array<Slot>*>(allocate_flat_array<Slot>(count));
        } else if constexpr (sizeof...(Parts) == 1) {
            // The slot is one reference.
            return static_cast<Array<Slot>*>(
                allocate_flat_array < Slot, sizeof(Slot) == sizeof(Word) ? null_word : 0 > (count));
        } else {
            return static_cast<Array<Slot>*>(allocate_slow(type_handle<Array<Slot>>, count));
        }
    } else {
        return make_array<Slot>(count);
    }
}

/// `List`, and `Member` too unless it is plain data.
template <class Owner, class List, auto Member, class Type>
using ExtendedBy = std::conditional_t<is_plain<Type>, List, //
                                      typename List::template extend<Owner, Member>>;

/// The one Ref through which a container owns a piece of its storage. The elements found by way of
/// these outlive the container's owner. Any other link to that piece is a plain Ref, so that the
/// search for elements meets no cycle.
template <class T>
struct Owned {
    Ref<T> target;
    using Fields = tenure::Fields<Owned, &Owned::target>;
};

template <class T>
inline constexpr bool owns_storage<Owned<T>> = true;

/// Owns memory but holds no reference, like std::string, so it may be destroyed and made anew.
template <class T>
concept Renewable = !std::is_trivially_destructible_v<T> &&
                    std::is_nothrow_default_constructible_v<T> && !holds_references<T>;

/// Makes a slot that is no longer in use keep nothing alive, and own no memory.
template <class T>
void vacate(T& slot) {
    if constexpr (Renewable<T>) {
        std::destroy_at(std::addressof(slot));
        detail::construct<T>(std::addressof(slot));
    } else if constexpr (!is_plain<T>) {
        slot = T();
        if constexpr (!std::is_trivially_destructible_v<T> &&
                      std::is_nothrow_move_constructible_v<T>) {
            // A std::string keeps its buffer when it is assigned, but not when it is moved from.
            [[maybe_unused]] const T leftover(std::move(slot));
        }
    }
}

/// Gives a vacant slot the element that `args` make. If that throws, the slot stays vacant.
template <class T, class... Args>
TENURE_INLINE void occupy(T& slot, Args&&... args) {
    if constexpr (Renewable<T>) {
        struct Restore {
            ~Restore() {
                if (destroyed != nullptr) {
                    detail::construct<T>(destroyed);
                }
            }

            void* destroyed;
        } restore{std::addressof(slot)};
        std::destroy_at(std::addressof(slot));
        detail::construct<T>(restore.destroyed, std::forward<Args>(args)...);
        restore.destroyed = nullptr;
    } else if constexpr (is_slot<T> && sizeof...(Args) == 1 &&
                         (std::is_same_v<std::remove_cvref_t<Args>, T> && ...)) {
        ((slot = args), ...);
    } else {
        slot = detail::value_from<T>(std::forward<Args>(args)...);
    }
}

/// Destroys the slots of storage that a container has emptied and is giving up, while they are in
/// the cache. That spares the collector and the finalizer thread a visit. If the container is part
/// of a dead object, the storage is no longer finalizable: its destructor is already queued.
template <class Slot>
void retire([[maybe_unused]] Array<Slot>* storage) noexcept {
    if constexpr (Renewable<Slot>) {
        if (owes_destructor<Slot> && (word_before(storage) & finalizable_bit) != 0) {
            const StackPin pin{storage};
            set_finalizable(storage, false);
            std::destroy(storage->begin(), storage->end());
        }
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
