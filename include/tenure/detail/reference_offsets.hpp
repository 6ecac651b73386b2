#pragma once

#include <tenure/detail/field_names.hpp>
#include <tenure/detail/type_content.hpp>

#include <cstdlib>
#include <memory>
#include <new>

// Walks over the references of a type, to give their byte offsets and names, and refuses the types
// that a collector could not trace.

namespace tenure::detail {

template <class T>
constexpr bool may_be_part() {
    if constexpr (std::is_base_of_v<WholeObject, T>) {
        refuse_type<T, Content::whole_object>();
    }
    return true;
}

/// An Optional or a Variant.
template <class T>
inline constexpr bool is_sum_type = false;

/// Only a managed object can hold references, so a raw pointer to one, which `Holder` keeps by
/// itself or in a standard class, would dangle. So would one to another `Holder`.
template <class T, class Holder>
constexpr bool points_to_managed() {
    using Plain = std::remove_cv_t<std::remove_all_extents_t<T>>;
    using Target = std::remove_cv_t<std::remove_pointer_t<Plain>>;
    if constexpr (!std::is_class_v<Target> || !requires { sizeof(Target); }) {
        return false;
    } else if constexpr (std::is_pointer_v<Plain>) {
        return std::is_same_v<Target, Holder> || content_of<Target> == Content::references;
    } else if constexpr (shape_of<Plain>() == TypeShape::listed) {
        return false;
    } else if constexpr (requires { FixedArray<Plain>::size; }) {
        return points_to_managed<typename FixedArray<Plain>::Element, Holder>();
    } else if constexpr (is_standard<Plain> || is_sum_type<Plain>) {
        return []<class... Arguments>(TypeList<Arguments...>) {
            return (points_to_managed<Arguments, Holder>() || ...);
        }(typename TemplateArguments<Plain>::List{});
    } else {
        return false;
    }
}

/// Calls `visitor.slot(reference, path)` for each reference in the `T` at some address, and
/// `visitor.storage(address)` for those that lead to a container's storage. The `T` need not have
/// been constructed, but its memory must be readable. Unless `Visitor::describes_managed_type`, it
/// may be a local, where raw pointers are at home.
template <class Visitor>
struct ReferenceWalk {
    Visitor& visitor;

    template <class Qualified>
    void over(std::byte* at, const FieldPath* path) const {
        using T = std::remove_cv_t<Qualified>;
        if constexpr (shape_of<T>() == TypeShape::slot) {
            visitor.slot(reinterpret_cast<T*>(at), path);
        } else if constexpr (shape_of<T>() == TypeShape::array) {
            using Element = typename FixedArray<T>::Element;
            static_assert(may_be_part<Element>());
            for (std::size_t i = 0; i != FixedArray<T>::size; ++i) {
                const FieldPath element{path, nullptr, i};
                over<Element>(at + i * sizeof(Element), &element);
            }
        } else if constexpr (shape_of<T>() == TypeShape::listed) {
            over_list(at, path, fields_of<T>());
        } else if constexpr (shape_of<T>() == TypeShape::parts) {
            over_parts<T>(at, path, PartTypes<T>{});
        } else {
            refuse_type<T, content_of<T>>();
        }
    }

private:
    template <class T, auto... Entries>
    void over_list([[maybe_unused]] std::byte* at, [[maybe_unused]] const FieldPath* path,
                   const Fields<T, Entries...>*) const {
        (over_entry<T>(at, {path, member_signature<Entries>(), 0}, Entries), ...);
    }

    template <class T, class Member, class Holder>
    void over_entry(std::byte* at, FieldPath path, Member Holder::*member) const {
        if constexpr (std::is_pointer_v<Member> || points_to_managed<Member, T>()) {
            static_assert(sizeof(T) == 0,
                          "tenure: Fields cannot list a raw pointer. Make a raw T* member a "
                          "tenure::Ref<T> (in a tenure::Vector, not a std::vector), or leave it "
                          "out if its target is not managed");
        } else {
            static_assert(!std::is_function_v<Member> &&
                              !std::is_trivially_copy_constructible_v<Member>,
                          "tenure: Fields lists only members that hold references. Leave plain "
                          "data and functions out of the list");
        }
        static_assert(may_be_part<Member>());
        Member T::*const in_owner = member;
        // In the Itanium ABI, a pointer to a data member is the member's offset.
        at += std::bit_cast<std::size_t>(in_owner);
        over<Member>(at, &path);
        if constexpr (owns_storage<Holder>) {
            visitor.storage(at);
        }
    }

    template <class T, class Derived, class Base>
    void over_entry(std::byte* at, FieldPath path, ListedBase<Derived, Base>*) const {
        constexpr bool is_base =
            FixedBaseOf<Derived, T> && FixedBaseOf<Base, Derived> && !std::is_same_v<Base, Derived>;
        static_assert(is_base,
                      "tenure: with_bases takes only bases of the class, and no ambiguous "
                      "or virtual base. Name its direct bases, inherited without 'virtual'");
        if constexpr (is_base) {
            over<Base>(at + base_offset<Derived, T>() + base_offset<Base, Derived>(), path.outer);
        }
    }

    template <class T, class Base>
    void over_entry(std::byte*, FieldPath, ExtendedList<Base>*) const {}

    template <class T, class... Types>
    void over_parts(std::byte* at, const FieldPath* path, TypeList<Types...>) const {
        const auto places = Parts<T>::find(*reinterpret_cast<T*>(at));
        std::size_t index = 0;
        ((over_part<T, Types>(places.addresses[index], {path, Parts<T>::name(index), 0}), ++index),
         ...);
    }

    template <class T, class Part>
    void over_part(const volatile void* address, FieldPath path) const {
        if constexpr (std::is_reference_v<Part>) {
            refuse_type<T, Content::reference_member>();
        } else {
            static_assert(!Visitor::describes_managed_type || !AggregateStruct<T> ||
                              !points_to_managed<Part, T>(),
                          "tenure: this aggregate has a raw pointer to a managed type, which no "
                          "collector would see. Make a raw T* member a tenure::Ref<T> (in a "
                          "tenure::Vector, not a std::vector), or add Fields that leave it out");
            static_assert(may_be_part<Part>());
            over<Part>(static_cast<std::byte*>(const_cast<void*>(address)),
                       path.member == nullptr ? path.outer : &path);
        }
    }
};

struct OffsetRecorder {
    static constexpr bool describes_managed_type = true;

    TypeContent& content;
    std::byte* start;

    template <class Slot>
    void slot(Slot* reference, const FieldPath* path) {
        add_reference(content, offset_of(reference), sizeof(Slot) < sizeof(Word), path);
    }

    void storage(const void* reference) { content.storage_offsets.push_back(offset_of(reference)); }

    std::size_t offset_of(const void* part) const {
        return static_cast<std::size_t>(static_cast<const std::byte*>(part) - start);
    }
};

/// Zeroed memory that stands in for an object, since only an object's members can be bound.
class StandIn {
public:
    StandIn(std::size_t bytes, std::size_t alignment) : memory_{std::calloc(bytes + alignment, 1)} {
        if (memory_ == nullptr) {
            throw std::bad_alloc{};
        }
        const std::size_t padding = -reinterpret_cast<std::uintptr_t>(memory_) % alignment;
        start_ = static_cast<std::byte*>(memory_) + padding;
    }
    ~StandIn() { std::free(memory_); }
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;

    [[nodiscard]] std::byte* start() const { return start_; }

private:
    void* memory_;
    std::byte* start_ = nullptr;
};

template <class T>
void add_offsets(TypeContent& content) {
    if constexpr (!PlainData<T> || shape_of<T>() == TypeShape::listed) {
        const StandIn object{sizeof(T), alignof(T)};
        OffsetRecorder recorder{content, object.start()};
        ReferenceWalk<OffsetRecorder>{recorder}.over<T>(object.start(), nullptr);
    }
}

} // namespace tenure::detail
