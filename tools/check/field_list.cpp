#include "field_list.hpp"

#include "names.hpp"

namespace tenure::check {
namespace {

FieldList read_list(Record fields, SourceLocation location) {
    FieldList list{location, {}, {}};
    const auto& arguments = cast<ClassTemplateSpecializationDecl>(fields)->getTemplateArgs();
    for (const TemplateArgument& entry : arguments[1].pack_elements()) {
        if (entry.getKind() == TemplateArgument::Declaration) {
            const auto* nested = dyn_cast<IndirectFieldDecl>(entry.getAsDecl());
            list.members.insert(nested != nullptr ? nested->getAnonField() : entry.getAsDecl());
        } else if (entry.getKind() == TemplateArgument::NullPtr) {
            const Record marker = record_of(entry.getNullPtrType()->getPointeeType());
            if (is_tenure(marker, "ListedBase ExtendedList")) {
                list.bases.insert(record_of(type_arguments(marker).back()));
            }
        }
    }
    return list;
}

} // namespace

std::map<Record, FieldList> field_lists_in(const Unit& unit) {
    std::map<Record, FieldList> lists;
    const auto add = [&lists](Record described, Record fields, SourceLocation location) {
        if (described != nullptr && is_tenure(fields, "Fields") &&
            record_of(type_arguments(fields).at(0)) == described) {
            lists[described] = read_list(fields, location);
        }
    };
    for (const Record record : unit.records) {
        if (is_tenure(record, "FieldsOf")) {
            for (const Record base : bases_of(record)) {
                add(record_of(type_arguments(record).at(0)), base, record->getLocation());
            }
        }
        for (const Decl* member : record->decls()) {
            const auto* alias = dyn_cast<TypedefNameDecl>(member);
            if (name_of(alias) == "Fields") {
                add(record, record_of(alias->getUnderlyingType()), alias->getLocation());
            }
        }
    }
    return lists;
}

} // namespace tenure::check
