#pragma once

#include <tenure/atomic_ref.hpp>
#include <tenure/detail/field_names.hpp>
#include <tenure/detail/virtual_base.hpp>
#include <tenure/fields.hpp>
#include <tenure/ref.hpp>
#include <tenure/value.hpp>

#include <array>
#include <bit>
#include <optional>
#include <variant>
#include <vector>

// Turns Fields lists into byte offsets and names, and refuses the types that a collector could not
// trace.

namespace tenure::detail {

template <class T>
inline constexpr bool is_slot = false;
template <class T>
inline constexpr bool is_slot<Ref<T>> = true;
template <class T>
inline constexpr bool is_slot<AtomicRef<T>> = true;
template <>
inline constexpr bool is_slot<Value> = true;

/// A container whose Refs lead to arrays that are its alone, and are destroyed after its owner.
template <class T>
inline constexpr bool owns_storage = false;

/// A base of the types that a collector knows by their own address. They move but cannot be copied.
struct WholeObject {};

template <class T>
constexpr bool may_be_part() {
    static_assert(!std::is_base_of_v<WholeObject, T>,
                  "tenure: a Soft, Weak, Phantom, ReferenceQueue or WeakMap cannot be a member or "
                  "an element. Make it with tenure::make, and hold it through a tenure::Ref");
    return true;
}

template <class T>
inline constexpr bool is_sum_type = false;
template <class T>
inline constexpr bool is_sum_type<std::optional<T>> = true;
template <class... T>
inline constexpr bool is_sum_type<std::variant<T...>> = true;

/// A standard container, or anything else that keeps its elements in memory from an allocator.
template <class T>
concept AllocatesElements = requires {
    typename T::allocator_type;
};

template <class T>
struct FixedArray {};
template <class T, std::size_t N>
struct FixedArray<T[N]> {
    using Element = T;
    static constexpr std::size_t size = N;
};
template <class T, std::size_t N>
struct FixedArray<std::array<T, N>> : FixedArray<T[N]> {};

template <class T, auto... Members>
constexpr bool lists(const Fields<T, Members...>*) {
    return true;
}

template <class T>
concept HasOutsideFields = requires(typename FieldsOf<T>::Fields* list) {
    detail::lists<T>(list);
};

template <class T>
concept HasInsideFields = requires(typename T::Fields* list) {
    detail::lists<T>(list);
};

template <class T>
void add_offsets(TypeContent& content, std::size_t base, const FieldPath* path);

template <class T, class Member, class Holder>
void add_member(TypeContent& content, std::size_t base, FieldPath path, Member Holder::*member) {
    static_assert(!std::is_function_v<Member> && !std::is_trivially_copy_constructible_v<Member>,
                  "tenure: Fields lists only members that hold references. Make a raw T* member "
                  "a tenure::Ref<T>, and leave plain data out of the list");
    static_assert(may_be_part<Member>());
    Member T::*const in_owner = member;
    // In the Itanium ABI, a pointer to a data member is the member's offset.
    add_offsets<std::remove_cv_t<Member>>(content, base + std::bit_cast<std::size_t>(in_owner),
                                          &path);
    if constexpr (owns_storage<Holder>) {
        content.storage_offsets.push_back(base + std::bit_cast<std::size_t>(in_owner));
    }
}

template <class T, auto... Members>
void add_members([[maybe_unused]] TypeContent& content, [[maybe_unused]] std::size_t base,
                 [[maybe_unused]] const FieldPath* path, const Fields<T, Members...>*) {
    (add_member<T>(content, base, {path, member_signature<Members>(), 0}, Members), ...);
}

template <class T>
void add_offsets(TypeContent& content, std::size_t base, const FieldPath* path) {
    if constexpr (is_slot<T>) {
        add_reference(content, base, sizeof(T) < sizeof(Word), path);
    } else if constexpr (requires { FixedArray<T>::size; }) {
        using Element = std::remove_cv_t<typename FixedArray<T>::Element>;
        for (std::size_t i = 0; i < FixedArray<T>::size; ++i) {
            const FieldPath element{path, nullptr, i};
            add_offsets<Element>(content, base + i * sizeof(Element), &element);
        }
    } else if constexpr (has_virtual_base<T>()) {
        static_assert(!has_virtual_base<T>(),
                      "tenure: a managed type cannot have a virtual base. Inherit without "
                      "'virtual', or hold the shared part through a tenure::Ref");
    } else if constexpr (HasOutsideFields<T>) {
        add_members(content, base, path, static_cast<typename FieldsOf<T>::Fields*>(nullptr));
    } else if constexpr (HasInsideFields<T>) {
        add_members(content, base, path, static_cast<typename T::Fields*>(nullptr));
    } else if constexpr (is_sum_type<T>) {
        static_assert(std::is_trivially_copy_constructible_v<T>,
                      "tenure: a std::optional or std::variant cannot hold a Ref. Use a plain "
                      "tenure::Ref<T>, which can be null, or one Ref for each alternative");
    } else if constexpr (AllocatesElements<T>) {
        static_assert(std::is_trivially_copy_constructible_v<T>,
                      "tenure: a collector cannot see into a standard container. Keep Refs in a "
                      "tenure::Vector, a tenure::HashMap or an array from "
                      "tenure::make_array<Ref<T>>(n). A container without Refs may be a member "
                      "that Fields leaves out");
    } else {
        static_assert(std::is_trivially_copy_constructible_v<T>,
                      "tenure: this type needs Fields of its own. Add a public 'using Fields = "
                      "tenure::Fields<T, &T::a, ...>;' (just Fields<T> if it has no Refs), in a "
                      "derived class 'using Fields = Base::Fields::extend<T, &T::b, ...>;', or "
                      "specialise tenure::FieldsOf<T>");
    }
}

} // namespace tenure::detail
