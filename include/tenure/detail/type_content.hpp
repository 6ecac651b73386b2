#pragma once

#include <tenure/detail/type_shape.hpp>

#include <initializer_list>
#include <optional>
#include <string_view>
#include <variant>

// Decides whether a type holds references, holds none for certain, or must be refused.

namespace tenure {

template <class T>
class Root;
template <class T>
class WeakRoot;
class Pin;
class ExternalMemory;

namespace detail {

template <class T>
constexpr const char* signature_of() {
    return __PRETTY_FUNCTION__;
}

/// Both compilers end the signature with "T = NAME]". Going by names saves including the header of
/// every standard class.
template <class T>
constexpr bool name_starts_with(std::string_view prefix) {
    const std::string_view signature = signature_of<T>();
    return signature.substr(signature.find('=') + 2).starts_with(prefix);
}

template <class T>
inline constexpr bool is_standard = name_starts_with<T>("std::");

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T>
struct TemplateArguments {
    using List = TypeList<>;
    /// One that mixes types with values cannot be taken apart.
    static constexpr bool are_known = !std::string_view{signature_of<T>()}.ends_with(">]");
};
template <template <class...> class Template, class... Arguments>
struct TemplateArguments<Template<Arguments...>> {
    using List = TypeList<Arguments...>;
    static constexpr bool are_known = true;
};
template <template <auto> class Template, auto Argument>
struct TemplateArguments<Template<Argument>> : TemplateArguments<void> {};

constexpr Content greatest(std::initializer_list<Content> contents) {
    Content result = Content::none;
    for (const Content content : contents) {
        result = content > result ? content : result;
    }
    return result;
}

/// `Open` are the standard classes whose arguments are being examined. Meeting one of them again,
/// as in a tree of std::vectors, can add nothing.
template <class... Open>
struct Survey {
    template <class Qualified>
    static constexpr Content of() {
        using T = std::remove_cv_t<Qualified>;
        if constexpr (std::is_reference_v<T>) {
            return Content::reference_member;
        } else if constexpr (shape_of<T>() == TypeShape::slot) {
            return Content::references;
        } else if constexpr (shape_of<T>() == TypeShape::array) {
            return of<typename FixedArray<T>::Element>();
        } else if constexpr (shape_of<T>() == TypeShape::listed) {
            return of_list(fields_of<T>());
        } else if constexpr (shape_of<T>() == TypeShape::parts) {
            return of_each(PartTypes<T>{});
        } else {
            return of_closed<T>();
        }
    }

    /// What a standard class keeps, perhaps through a pointer.
    template <class Argument>
    static constexpr Content of_argument() {
        using T = std::remove_cv_t<std::remove_all_extents_t<Argument>>;
        if constexpr (std::is_function_v<T>) {
            return Content::std_function;
        } else if constexpr (std::is_reference_v<T> || std::is_void_v<T>) {
            return Content::none;
        } else if constexpr (!requires { sizeof(T); }) {
            return Content::opaque;
        } else if constexpr (std::is_polymorphic_v<T> && !std::is_final_v<T> && !is_standard<T>) {
            // The object may be of a derived class.
            return of<T>() == Content::none ? Content::opaque : of<T>();
        } else {
            return of<T>();
        }
    }

private:
    template <class... Types>
    static constexpr Content of_each(TypeList<Types...>) {
        return greatest({of<Types>()...});
    }

    template <class T, auto... Entries>
    static constexpr Content of_list(const Fields<T, Entries...>*) {
        return greatest({of_entry(Entries)...});
    }

    template <class Member, class Holder>
    static constexpr Content of_entry(Member Holder::*) {
        return of<Member>();
    }

    template <class Derived, class Base>
    static constexpr Content of_entry(ListedBase<Derived, Base>*) {
        return of<Base>();
    }

    static constexpr Content of_entry(const void*) { return Content::none; }

    template <class T>
    static constexpr Content of_closed() {
        if constexpr (PlainData<T> || std::is_empty_v<T> || std::is_same_v<T, ExternalMemory> ||
                      (std::is_same_v<T, Open> || ...)) {
            return Content::none;
        } else if constexpr (is_instance<T, Root> || is_instance<T, WeakRoot>) {
            return Content::root;
        } else if constexpr (std::is_same_v<T, Pin>) {
            return Content::pin;
        } else if constexpr (is_standard<T>) {
            return of_standard<T>(typename TemplateArguments<T>::List{});
        } else if constexpr (has_virtual_base<T>()) {
            return Content::virtual_base;
        } else if constexpr (std::is_union_v<T>) {
            return Content::union_member;
        } else if constexpr (AggregateStruct<T>) {
            return Aggregate<T>::obstacle();
        } else {
            // An interface has room for nothing but the pointer to its virtual functions.
            const bool is_interface = std::is_polymorphic_v<T> && sizeof(T) == sizeof(void*);
            return is_interface ? Content::none : Content::opaque;
        }
    }

    /// A standard class can hold a reference only through its template arguments, or by hiding the
    /// type of what it holds.
    template <class T, class... Arguments>
    static constexpr Content of_standard(TypeList<Arguments...>) {
        constexpr Content inside =
            greatest({Survey<T, Open...>::template of_argument<Arguments>()...});
        if (name_starts_with<T>("std::any]") || name_starts_with<T>("std::__1::any]")) {
            return Content::std_any;
        }
        if (requires { requires std::is_void_v<typename T::element_type>; }) {
            return Content::opaque;
        }
        if (inside != Content::references) {
            return TemplateArguments<T>::are_known ? inside : Content::opaque;
        }
        if (is_instance<T, std::optional>) {
            return Content::in_std_optional;
        }
        if (is_instance<T, std::variant>) {
            return Content::in_std_variant;
        }
        if (requires { typename T::element_type; }) {
            return Content::in_smart_pointer;
        }
        return requires { typename T::size_type; }
        ? Content::in_std_container : Content::in_std_class;
    }
};

template <class T>
inline constexpr Content content_of = Survey<>::of<T>();

/// False only if `T` holds no reference for certain, as with an int or a std::string. `T` must be
/// complete.
template <class T>
inline constexpr bool holds_references = content_of<T> != Content::none;

} // namespace detail
} // namespace tenure
