// What a managed object may hold, and what its Fields must list.

#include "rules.hpp"

namespace tenure::check {
namespace {

/// A member or an element.
struct Slot {
    QualType type;
    std::string description;
    SourceLocation location;
    const Decl* owner;
    const ValueDecl* place;
};

void check_slot(Analysis& analysis, const Slot& slot, std::set<const Decl*> held = {}) {
    Reporter& reporter = analysis.reporter;
    const Contents contents = analysis.types.contents(slot.type);
    // A part that is managed in its own right has its own report.
    const auto is_reported = [&](const Part& part) {
        const auto* holder = part.member != nullptr ? part.member->getParent() : nullptr;
        const Record record = dyn_cast_or_null<CXXRecordDecl>(holder);
        return record != nullptr && !record->isLambda() && analysis.types.lives_in_heap(record);
    };
    const auto pointer = analysis.pointer_in(slot.type, slot.place, std::move(held));
    if (pointer && !is_reported(contents.pointer)) {
        const Record record = record_of(slot.type);
        const std::string fix =
            record != nullptr && record->isLambda() ? "keep the lambda in a tenure::Function"
            : contents.pointer ? "use a tenure::Ref, or an InteriorRef for a part of an object"
                               : "keep a tenure::Ref to the object, and an offset";
        reporter.report(slot.location, slot.owner, "pointer-in-object",
                        slot.description + " holds " + reporter.quoted(pointer.type) +
                            ", which points to a managed object but is not traced; " + fix,
                        pointer.note);
    }
    if (contents.root && !is_reported(contents.root)) {
        reporter.report(slot.location, slot.owner, "root-in-object",
                        slot.description + " holds " + reporter.quoted(contents.root.type) +
                            ", which keeps its target alive even if its holder is dead; use a "
                            "tenure::Ref, and Tenure's containers for several",
                        note_on(contents.root));
    }
    if (contents.function && !is_reported(contents.function)) {
        reporter.report(slot.location, slot.owner, "function-in-object",
                        slot.description + " holds a std::function, whose captures no collector "
                                           "traces; use a tenure::Function",
                        note_on(contents.function));
    }
}

void check_members(Analysis& analysis, Record whole, Record part) {
    for (const FieldDecl* field : part->fields()) {
        const std::string description = "member " + Reporter::quoted(field) + " of the managed " +
                                        analysis.reporter.quoted({whole->getTypeForDecl(), 0});
        // What never moves may point into itself.
        std::set<const Decl*> held;
        if (analysis.types.is_immovable(whole)) {
            held.insert(nullptr);
        }
        check_slot(analysis, {field->getType(), description, field->getLocation(), field, field},
                   std::move(held));
    }
    for (const Record base : bases_of(part)) {
        check_members(analysis, whole, base);
    }
}

void check_list(Analysis& analysis, Record whole, const FieldList& list, Record part) {
    for (const FieldDecl* field : part->fields()) {
        if (list.members.contains(field) || !analysis.types.contents(field->getType()).ref) {
            continue;
        }
        if (field->isAnonymousStructOrUnion()) {
            check_list(analysis, whole, list, record_of(field->getType()));
            continue;
        }
        const bool is_own = whole->Encloses(part) && !is_library(field);
        const std::string name = name_of(part).str();
        analysis.reporter.report(
            is_own ? field->getLocation() : list.location, whole, "missing-field",
            "the Fields of " + Reporter::quoted(whole) + " leave out " + Reporter::quoted(field) +
                ", which holds references; add " +
                (whole->Encloses(part) ? "&" + name_of(whole).str() + "::" + name_of(field).str()
                                       : "::with_bases<" + name + ">"),
            is_own ? Note{list.location, "the list is here"}
                   : Note{field->getLocation(), "the member is here"});
    }
    for (const Record base : bases_of(part)) {
        if (!list.bases.contains(base)) {
            check_list(analysis, whole, list, base);
        }
    }
}

} // namespace

void check_managed_elements(Analysis& analysis, QualType container, SourceLocation location,
                            const Decl* owner, const ValueDecl* place) {
    for (const QualType element : managed_elements_of(record_of(container))) {
        const Record record = record_of(element);
        // The user's classes are reported at their members.
        if (record == nullptr || is_library(record) || record->isLambda()) {
            const std::string description = "an element of " + analysis.reporter.quoted(container);
            check_slot(analysis, {element, description, location, owner, place});
        }
    }
}

void check_objects(Analysis& analysis) {
    for (const Record record : analysis.unit.records) {
        if (analysis.types.lives_in_heap(record)) {
            check_members(analysis, record, record);
        }
        const Record described =
            is_tenure(record, "FieldsOf") ? record_of(type_arguments(record).at(0)) : record;
        if (const FieldList* list = analysis.types.field_list(described)) {
            check_list(analysis, described, *list, described);
        }
    }
    for (const auto& [statement, owner] : analysis.unit.statements) {
        const auto* call = dyn_cast<CallExpr>(statement);
        if (call == nullptr || !is_factory(call->getDirectCallee())) {
            continue;
        }
        const QualType made = call->getType()->getPointeeType();
        const Record record = record_of(made);
        if (record == nullptr || is_library(record) || record->isLambda()) {
            const std::string description = "the managed " + analysis.reporter.quoted(made);
            check_slot(analysis, {made, description, call->getBeginLoc(), owner, nullptr});
        }
    }
}

} // namespace tenure::check
