#pragma once

#include "leaks/graph_search.hpp"

namespace tenure::detail {

/// A RootPath, in storage that a pause may fill.
class PathRecord {
public:
    /// Finds the most telling path to `goal`, which the calling thread points to.
    void find(const HeapGraph& graph, Object goal);

    /// For after the pause.
    [[nodiscard]] RootPath to_path() const;

private:
    struct Step {
        GraphSearch::Finding finding;
        const TypeInfo* type;
    };

    RootPath::Start start_ = RootPath::Start::caller;
    pid_t thread_ = 0;
    std::size_t copies_ = 0;
    MappedVector<char> name_;
    MappedVector<Step> steps_; ///< the goal first
};

} // namespace tenure::detail
