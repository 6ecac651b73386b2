#pragma once

#include <string>
#include <string_view>

namespace tenure::detail {

/// A demangled function without its result, parameters and template arguments: "shop::Cart::add".
std::string short_name(std::string_view demangled);

} // namespace tenure::detail
