#pragma once

#include <string_view>

namespace tenure::profile {

/// The files that CMake joins into a page, cut where the summary's JSON and the graph's go.
extern const std::string_view page_before_summary;
extern const std::string_view page_before_graph;
extern const std::string_view page_after_graph;

} // namespace tenure::profile
