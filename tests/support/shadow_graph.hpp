#pragma once

#include "support/objects.hpp"
#include "support/shapes.hpp"
#include "support/watches.hpp"

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

namespace tenure::test {

/// What a managed object should be, kept in malloc memory.
struct Shadow {
    const Shape* shape = nullptr;
    std::size_t length = 0;
    std::uint64_t stamp = 0;
    std::vector<Shadow*> edges;
    Address birthplace{};
    std::optional<std::size_t> hash;
    std::shared_ptr<Watch> watch;
    bool read_only = false; ///< other threads may be reading it
    Root<void> visited;     ///< set only during a comparison

    [[nodiscard]] std::size_t words() const {
        return shape->fixed_words + length * shape->element_words;
    }
    [[nodiscard]] std::size_t bytes() const {
        return shape->fixed_bytes + length * shape->element_bytes;
    }
};

/// A managed object and its shadow, or two nulls. It lives on the stack.
struct Twin {
    void* object = nullptr;
    Shadow* shadow = nullptr;
};

/// A graph of managed objects, and a copy that no collector touches. Each change goes to both, and
/// each read throws GraphMismatch if they differ.
class ShadowGraph {
public:
    static constexpr std::size_t root_count = 16;

    Twin make(const Shape& shape, std::size_t length, std::uint64_t stamp, Twin first);

    /// Takes in an object without edges that another thread made and stamped.
    Twin adopt(const Shape& shape, void* object, std::uint64_t stamp);

    [[nodiscard]] Twin root(std::size_t index) const;
    void set_root(std::size_t index, Twin target);

    static Twin edge(Twin from, std::size_t index);
    static void set_edge(Twin from, std::size_t index, Twin target);
    static void restamp(Twin twin, std::uint64_t stamp);

    /// Compares one object, but not its edges.
    static void compare(Twin twin);

    /// Compares all that the roots reach, cuts off what lies past `limit_bytes`, and forgets the
    /// rest, which ends the life of every Twin. Returns how many objects are left.
    std::size_t compare_all(std::size_t limit_bytes = std::numeric_limits<std::size_t>::max());

    /// An upper bound on the heap that the reachable objects take.
    [[nodiscard]] std::size_t footprint() const { return footprint_; }

private:
    Twin add(const Shape& shape, void* object, std::size_t length, std::uint64_t stamp);

    std::array<Root<void>, root_count> roots_;
    std::array<Shadow*, root_count> shadow_roots_{};
    std::vector<std::unique_ptr<Shadow>> shadows_;
    std::size_t footprint_ = 0;
};

} // namespace tenure::test
