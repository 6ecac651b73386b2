#pragma once

#include <tenure/detail/bases.hpp>
#include <tenure/detail/member_names.hpp>
#include <tenure/detail/refusals.hpp>

#include <tuple>

// The parts of the types that need no Fields: aggregates, pairs and tuples.

namespace tenure::detail {

/// A specialisation has `find(object)`, which returns Places, and `name(index)`. A null name adds
/// no step to a field's path.
template <class T>
struct Parts {};

template <class T>
concept HasParts = requires {
    Parts<T>::name(0);
};

template <class T>
using PartTypes = typename decltype(Parts<T>::find(std::declval<T&>()))::List;

template <class First, class Second>
struct Parts<std::pair<First, Second>> {
    static auto find(std::pair<First, Second>& pair) {
        return detail::places_of<First, Second>(pair.first, pair.second);
    }
    static const char* name(std::size_t index) { return index == 0 ? "first" : "second"; }
};

template <class... Types>
struct Parts<std::tuple<Types...>> : NumberedParts {
    static auto find(std::tuple<Types...>& tuple) {
        return std::apply([](auto&... parts) { return detail::places_of<Types...>(parts...); },
                          tuple);
    }
};

template <class T, class Bases = typename VisibleBases<T>::List>
struct Aggregate;

/// A structured binding needs all members to be in one class. So either the bases are empty and the
/// parts are the members, or there are no members and the parts are the bases.
template <class T, class... Bases>
struct Aggregate<T, TypeList<Bases...>> {
    static constexpr ElementCount count = count_elements<T>();
    static constexpr std::size_t members = count.elements - sizeof...(Bases);

    static constexpr Content obstacle() {
        if (!count.is_known) {
            return Content::too_many_members;
        }
        if (count.has_union) {
            return Content::union_member;
        }
        if (members == 0) {
            return sizeof...(Bases) != 0 && (FixedBaseOf<Bases, T> && ...) ? Content::none
                                                                           : Content::opaque;
        }
        if (!(std::is_empty_v<Bases> && ...)) {
            return Content::members_and_bases;
        }
        // A structured binding would call its `get`, which need not show every member.
        return requires { std::tuple_size<T>::value; }
        ? Content::opaque : Content::none;
    }

    static auto find(T& object) {
        if constexpr (members == 0) {
            return detail::places_of<Bases...>(static_cast<Bases&>(object)...);
        } else {
            return Bindings<members>::bind(object);
        }
    }

    static const char* name([[maybe_unused]] std::size_t index) {
        if constexpr (members == 0) {
            return nullptr;
        } else {
            return found_member_name<T>(index, std::make_index_sequence<members>{});
        }
    }
};

template <class T>
concept AggregateStruct = std::is_class_v<T> && std::is_aggregate_v<T>;

template <AggregateStruct T>
requires(Aggregate<T>::obstacle() == Content::none) struct Parts<T> : Aggregate<T> {
};

} // namespace tenure::detail
