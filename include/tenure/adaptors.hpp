#pragma once

#include <tenure/deque.hpp>
#include <tenure/vector.hpp>

// Lets a std::queue, std::stack or std::priority_queue on a Deque or a Vector be a member of a
// managed object. They are known by their shape, which saves including their headers.

namespace tenure {
namespace detail {

template <class T>
concept AdaptsOurSequence = requires {
    typename T::container_type;
}
&&(is_instance<typename T::container_type, Deque> ||
   is_instance<typename T::container_type, Vector>)&&is_standard<T>;

/// The standard names an adaptor's protected members, so a derived class can point to them.
template <class Adaptor>
struct AdaptorMembers : Adaptor {
    static constexpr auto fields() {
        using List = Fields<Adaptor, &AdaptorMembers::c>;
        if constexpr (requires { typename Adaptor::value_compare; }) {
            return ExtendedBy<Adaptor, List, &AdaptorMembers::comp,
                              typename Adaptor::value_compare>{};
        } else {
            return List{};
        }
    }
};

} // namespace detail

template <detail::AdaptsOurSequence Adaptor>
struct FieldsOf<Adaptor> {
    using Fields = decltype(detail::AdaptorMembers<Adaptor>::fields());
};

} // namespace tenure
