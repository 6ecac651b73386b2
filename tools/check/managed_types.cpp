// The evidence that a type is managed. Being made, or being a handle's target, settles it. The rest
// only shows that it could be, and counts unless the type is also seen outside the heap.

#include "names.hpp"
#include "types.hpp"

namespace tenure::check {
namespace {

void add_with_bases(Record record, std::set<Record>& records) {
    if (record != nullptr && records.insert(record).second) {
        for (const Record base : bases_of(record)) {
            add_with_bases(base, records);
        }
    }
}

} // namespace

Types::Types(const Unit& unit) : field_lists_{field_lists_in(unit)} {
    for (const Record record : unit.records) {
        for (const FieldDecl* field : record->fields()) {
            learn_from(field->getType());
        }
    }
    for (const auto& [variable, owner] : unit.variables) {
        learn_from(variable->getType());
        add_native(variable->getType());
        const auto* instance = dyn_cast<VarTemplateSpecializationDecl>(variable);
        if (is_tenure(instance, "immovable")) {
            immovable_.insert(record_of(instance->getTemplateArgs()[0].getAsType()));
        }
    }
    for (const auto& [statement, owner] : unit.statements) {
        if (const auto* expr = dyn_cast<Expr>(statement)) {
            learn_from(expr->getType());
        }
        if (const auto* call = dyn_cast<CallExpr>(statement)) {
            learn_from(call);
        } else if (const auto* allocation = dyn_cast<CXXNewExpr>(statement)) {
            add_native(allocation->getAllocatedType());
        }
    }
    for (const Record target : targets_) {
        add_with_bases(target, bases_);
    }
}

void Types::add_native(QualType type) { add_with_bases(record_of(type), native_); }

void Types::learn_from(QualType type) {
    while (!type.isNull() && !type->getPointeeType().isNull()) {
        type = type->getPointeeType();
    }
    const Record record = record_of(type);
    if (record == nullptr || !learnt_.insert(record).second) {
        return;
    }
    const std::vector<QualType> arguments = type_arguments(record);
    if (is_handle(record) || is_tenure(record, "WeakMap")) {
        if (const Record target = record_of(arguments.at(0))) {
            targets_.insert(target);
        }
    }
    for (const QualType element : managed_elements_of(record)) {
        elements_.insert(record_of(element));
    }
    add_native(is_std(record, "unique_ptr") ? arguments.at(0) : native_block_of(record).element);
    for (const QualType argument : arguments) {
        learn_from(argument);
    }
}

void Types::learn_from(const CallExpr* call) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (is_std(callee, "make_shared")) {
        add_native(type_arguments(callee).at(0));
    } else if (is_factory(callee)) {
        if (const Record record = record_of(call->getType()->getPointeeType())) {
            targets_.insert(record);
            (is_tenure(callee, "make_pinned make_immortal") ? pinned_ : made_).insert(record);
        }
    }
}

bool Types::derives_from_target(Record record) const {
    return llvm::any_of(bases_of(record), [this](Record base) {
        return !in_std(base) && (targets_.contains(base) || derives_from_target(base));
    });
}

bool Types::lives_in_heap(Record record) const {
    return targets_.contains(record) || elements_.contains(record) || field_lists_.contains(record);
}

bool Types::is_managed(QualType type) {
    const Record record = record_of(type);
    // One make<std::string> says nothing about the program's other strings.
    if (record == nullptr || in_std(record) || record->isLambda()) {
        return false;
    }
    // Keeping such an address is what make_pinned and make_immortal are for.
    if (pinned_.contains(record) && !made_.contains(record)) {
        return false;
    }
    if (targets_.contains(record) || is_tenure(record, "String Array")) {
        return true;
    }
    if (native_.contains(record)) {
        return false;
    }
    // Any other class with references cannot be made, for want of Fields.
    const bool needs_no_list = record->hasDefinition() && record->isAggregate();
    return lives_in_heap(record) || bases_.contains(record) || derives_from_target(record) ||
           (needs_no_list && holds_ref(type));
}

bool Types::is_immovable(Record record) const {
    return immovable_.contains(record) || !record->hasTrivialDestructor();
}

const FieldList* Types::field_list(Record record) const {
    const auto found = field_lists_.find(record);
    return found != field_lists_.end() ? &found->second : nullptr;
}

} // namespace tenure::check
