#pragma once

#include <string_view>

namespace tenure::report {

/// The files in page/ and the chart library, which CMake joins, cut where the JSON goes.
extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

} // namespace tenure::report
