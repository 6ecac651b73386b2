#pragma once

// The names that let one source be built twice: on Tenure, and with WITH_SHARED_PTR on the standard
// library alone.
//
//   Ref<T>           a member that owns its target
//   Ptr<T>           the same as a local, an argument, a result or a capture
//   Link<T>          a member that points back or across, and would close a cycle if it owned
//   InteriorLink<T>  the same, to a base that is not the first
//
// Only the twin has to tell owning from linking. It links by raw pointers, which are faster than
// weak_ptrs, so the programs see to it that a target outlives its links.

#include <utility>

#ifndef WITH_SHARED_PTR

#include <tenure/tenure.hpp>

namespace mem {

using tenure::Fields, tenure::Heap, tenure::make, tenure::Ref;
using tenure::Function, tenure::Map, tenure::Vector;
using tenure::get_if, tenure::Variant, tenure::visit;

template <class T>
using Ptr = T*;
template <class T>
using Link = tenure::Ref<T>;
template <class T>
using InteriorLink = tenure::InteriorRef<T>;

} // namespace mem

#else

#include <functional>
#include <map>
#include <memory>
#include <variant>
#include <vector>

namespace mem {

using std::get_if, std::visit;

template <class T>
using Ref = std::shared_ptr<T>;
template <class T>
using Ptr = std::shared_ptr<T>;
template <class T>
using Link = T*;
template <class T>
using InteriorLink = T*;

template <class Signature>
using Function = std::function<Signature>;
template <class K, class V>
using Map = std::map<K, V>;
template <class T>
using Vector = std::vector<T>;
template <class... Ts>
using Variant = std::variant<Ts...>;

template <class T, class... Args>
Ptr<T> make(Args&&... args) {
    return std::make_shared<T>(std::forward<Args>(args)...);
}

// These two mean nothing without a collector.
struct Heap {};

template <class T, auto... Members>
struct Fields {
    template <class Derived, auto... More>
    using extend = Fields<Derived>;
};

} // namespace mem

#endif
