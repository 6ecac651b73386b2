#pragma once

#include <string>

namespace compiler {

/// A program of that many random functions, always the same, whose result depends on them all.
std::string sample_source(int functions);

} // namespace compiler
