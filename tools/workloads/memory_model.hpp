#pragma once

#include <cstdint>
#include <type_traits>

// Each workload is written once, as a template over a memory model `M`, which provides:
//
//   Local<T>              a local variable that keeps its object alive
//   Field<T>              a member or an element that does
//   Fields<T, &T::a, ...> the list of a type's Field members
//   Array<T>              the type that an array's Local or Field points to
//   make<T>(args...)      a new object
//   make_array<T>(n)      a new array of null Fields, or of numbers that must be written first
//   elements(array)       the address of its first element
//   Thread{memory}        a scope in which this thread may use the memory
//   collect()             collects the whole heap
//   collect_and_release() also gives free memory back to the system
//   scoped(f)             optional: calls f, most of whose objects die with the call
//
// Workloads move what they hand over and borrow what they only read, so that a model that counts
// references counts no more than it must.

namespace workloads {

template <class M, class T>
using Local = typename M::template Local<T>;

template <class M, class T>
using Field = typename M::template Field<T>;

template <class M, class T, auto... Members>
using FieldList = typename M::template Fields<T, Members...>;

template <class M, class T>
using Array = typename M::template Array<T>;

template <class M>
using Words = Array<M, std::uint64_t>;

/// A plain pointer, valid while something else keeps the object alive.
template <class Handle>
[[gnu::always_inline]] inline auto* borrow(const Handle& handle) {
    if constexpr (std::is_pointer_v<Handle>) {
        return handle;
    } else {
        return handle.get();
    }
}

/// Calls `work`, in a scope if the model has those.
template <class M, class Work>
[[gnu::always_inline]] inline std::uint64_t short_lived(const Work& work) {
    if constexpr (requires { M::scoped(work); }) {
        return M::scoped(work);
    } else {
        return work();
    }
}

/// A new array that counts up from `first`.
template <class M>
Local<M, Words<M>> make_words(unsigned length, std::uint64_t first) {
    auto array = M::template make_array<std::uint64_t>(length);
    std::uint64_t* const words = M::elements(array);
    for (unsigned i = 0; i < length; ++i) {
        words[i] = first + i;
    }
    return array;
}

inline std::uint64_t sum_of(const std::uint64_t* words, std::uint64_t length) {
    std::uint64_t sum = 0;
    for (std::uint64_t i = 0; i < length; ++i) {
        sum += words[i];
    }
    return sum;
}

} // namespace workloads
