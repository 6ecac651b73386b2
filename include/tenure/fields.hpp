#pragma once

namespace tenure {

/// Lists the members of `T` that hold references: Refs, AtomicRefs, Values, fixed arrays of them,
/// and nested structs that have Fields themselves. Make it a public alias called Fields.
///
///     struct Shape {
///         tenure::Ref<Shape> parent;
///         using Fields = tenure::Fields<Shape, &Shape::parent>;
///     };
///     struct Group : Shape {
///         tenure::Ref<Shape> children[4];
///         using Fields = Shape::Fields::extend<Group, &Group::children>;
///     };
template <class T, auto... Members>
struct Fields {
    template <class Derived, auto... More>
    using extend = Fields<Derived, Members..., More...>;
};

/// Specialise it to list the references of a type that you cannot edit.
///
///     template <>
///     struct tenure::FieldsOf<Pair> : tenure::Fields<Pair, &Pair::first, &Pair::second> {};
template <class T>
struct FieldsOf {};

/// Specialise it for a type that points into itself, and so must never move.
///
///     template <>
///     inline constexpr bool tenure::immovable<Cursor> = true;
template <class T>
inline constexpr bool immovable = false;

} // namespace tenure
