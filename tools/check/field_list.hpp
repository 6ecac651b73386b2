#pragma once

#include "unit.hpp"

#include <map>
#include <set>

namespace tenure::check {

/// What a class's `Fields`, or its specialisation of `FieldsOf`, says.
struct FieldList {
    SourceLocation location;
    std::set<const Decl*> members;
    std::set<Record> bases; ///< those that answer for their own members
};

std::map<Record, FieldList> field_lists_in(const Unit& unit);

} // namespace tenure::check
