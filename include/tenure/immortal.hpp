#pragma once

#include <tenure/array.hpp>
#include <tenure/make.hpp>

namespace tenure {
namespace detail {

/// For an object of Placement::lasting whose constructor has returned.
TENURE_API void keep_for_good(const void* object);

} // namespace detail

/// Like make(), for an object that never moves, and lives until its heap ends. So a plain pointer
/// to it may be kept anywhere, and a RealTime thread may use it. What it refers to stays alive.
template <class T, class... Args>
T* make_immortal(Args&&... args) {
    T* const object =
        detail::make_out_of_line<T>(detail::Placement::lasting, std::forward<Args>(args)...);
    detail::keep_for_good(object);
    return object;
}

/// Like make_array(), for an immortal one.
template <class T>
Array<T>* make_immortal_array(std::size_t length) {
    Array<T>* const array = [length] {
        detail::Construction construction{detail::type_handle<Array<T>>, length,
                                          detail::Placement::lasting};
        auto* const made = static_cast<Array<T>*>(construction.object());
        std::uninitialized_value_construct_n(made->data(), length);
        construction.complete();
        return made;
    }();
    detail::keep_for_good(array);
    return array;
}

} // namespace tenure
