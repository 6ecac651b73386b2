#pragma once

#include <tenure/tenure.hpp>

#include <cstdint>
#include <stdexcept>

// The kinds of object that the random mutator makes, behind one interface.

namespace tenure::test {

/// The managed graph is not what the program made it.
class GraphMismatch : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Each object is some edges and some words of data. `length` matters only to arrays.
struct Shape {
    const char* name;
    bool moves;
    std::size_t alignment;
    std::size_t fixed_bytes, element_bytes;
    std::size_t fixed_edges, element_edges;
    std::size_t fixed_words, element_words;

    /// The first edge, if there is one, starts out as `first`.
    void* (*make)(std::size_t length, void* first);
    std::size_t (*length)(void* object);
    Ref<void>& (*edge)(void* object, std::size_t index);
    std::uint64_t& (*word)(void* object, std::size_t index);

    std::size_t owned_bytes = 0; ///< roughly, in other managed objects
};

namespace shapes {
extern const Shape small;
extern const Shape wide;   ///< more edges than a word has bits
extern const Shape nested; ///< its constructor allocates before it initialises its edges
extern const Shape huge;   ///< not an array, yet humongous where regions are small
extern const Shape pinned;
extern const Shape aligned;
extern const Shape owner;      ///< its words are in malloc memory, which its destructor frees
extern const Shape containers; ///< its edges are in a Vector, a HashMap and a WeakMap
extern const Shape captor;     ///< its edges are in an object that a Function has captured
extern const Shape ref_array;
extern const Shape struct_array;
extern const Shape data_array;
} // namespace shapes

/// Objects of shapes::owner, in any heap, whose destructor has not run.
long undestroyed_owners();

/// The word at `index` of an object stamped with `stamp`. It never looks like a pointer.
constexpr std::uint64_t stamped_word(std::uint64_t stamp, std::size_t index) {
    return (stamp + index) * 0x9e3779b97f4a7c15 | std::uint64_t{1} << 63;
}

} // namespace tenure::test
