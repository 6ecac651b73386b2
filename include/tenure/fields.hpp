#pragma once

namespace tenure {
namespace detail {

/// An entry of a Fields list that stands for all the references of a base.
template <class Derived, class Base>
struct ListedBase;

/// An entry that only records whose list was extended, since Clang cannot name a class's bases.
template <class Base>
struct ExtendedList;

template <class T>
constexpr bool inherits_skipping();

} // namespace detail

/// Lists the members of `T` that hold references: Refs, AtomicRefs, Values, containers, fixed
/// arrays, and nested structs. Make it a public alias called Fields. Most aggregates need none.
///
///     class Shape {
///         tenure::Ref<Shape> parent_;
///     public:
///         using Fields = tenure::Fields<Shape, &Shape::parent_>;
///     };
///     struct Group : Shape {
///         tenure::Ref<Shape> children[4];
///         using Fields = Shape::Fields::extend<Group, &Group::children>;
///     };
///     struct Button : Shape, Listener {
///         tenure::Ref<Shape> icon;
///         using Fields = tenure::Fields<Button, &Button::icon>::with_bases<Shape, Listener>;
///     };
template <class T, auto... Members>
struct Fields {
    template <class Derived, auto... More>
    using extend =
        Fields<Derived, Members..., static_cast<detail::ExtendedList<T>*>(nullptr), More...>;

    template <class... Bases>
    using with_bases =
        Fields<T, Members..., static_cast<detail::ListedBase<T, Bases>*>(nullptr)...>;
};

/// Specialise it to list the references of a type that you cannot edit.
///
///     template <>
///     struct tenure::FieldsOf<Edge> : tenure::Fields<Edge, &Edge::from, &Edge::to> {};
template <class T>
struct FieldsOf {};

/// Specialise it for a type that points into itself, and so must never move.
///
///     template <>
///     inline constexpr bool tenure::immovable<Cursor> = true;
template <class T>
inline constexpr bool immovable = false;

/// Specialise it for a type whose destructor does nothing that matters, such as a defaulted virtual
/// one. The collector never runs that destructor, and it does not keep the type from moving.
///
/// A derived class inherits this, unless it is specialised as false or shows signs of owning
/// memory, as with a std::string member. Clang sees only the bases that its Fields name, through
/// `extend` or `with_bases`.
///
///     template <>
///     inline constexpr bool tenure::skip_destructor<Expression> = true;
template <class T>
inline constexpr bool skip_destructor = detail::inherits_skipping<T>();

} // namespace tenure
