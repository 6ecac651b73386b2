#include "stores.hpp"

#include "names.hpp"

#include <set>

namespace tenure::check {
namespace {

/// Not if it only says where to insert, or if a map copies its text into a std::string.
bool is_kept_as_given(const Call& call, std::size_t index) {
    if (is_tenure(call.owner, "Vector Deque")) {
        return index > 0 || !is_among(name_of(call.callee), "insert emplace");
    }
    const std::vector<QualType> parts = type_arguments(call.owner);
    return !name_of(call.owner).endswith_insensitive("map") || index >= parts.size() ||
           !is_std(record_of(parts[index]), "basic_string");
}

} // namespace

Stores::Stores(const Unit& unit) {
    for (const auto& [variable, owner] : unit.variables) {
        if (!isa<ParmVarDecl>(variable)) {
            add(variable, variable->getInit());
        }
    }
    for (const Record record : unit.records) {
        for (const FieldDecl* field : record->fields()) {
            add(field, field->getInClassInitializer());
        }
    }
    for (const FunctionDecl* function : unit.functions) {
        if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
            for (const CXXCtorInitializer* initialiser : constructor->inits()) {
                add(initialiser->getAnyMember(), initialiser->getInit());
            }
        }
    }
    for (const auto& [statement, owner] : unit.statements) {
        if (const auto* binary = dyn_cast<BinaryOperator>(statement)) {
            if (binary->getOpcode() == BO_Assign) {
                add_through(binary->getLHS(), binary->getRHS());
            }
        } else if (const auto* result = dyn_cast<ReturnStmt>(statement)) {
            add(owner, result->getRetValue());
        } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
            add_call(call);
        } else if (const auto* made = dyn_cast<CXXConstructExpr>(statement)) {
            add_arguments(made->getConstructor(), {made->getArgs(), made->getNumArgs()});
        } else if (const auto* list = dyn_cast<InitListExpr>(statement)) {
            if (list->getType()->isRecordType() && !list->isTransparent()) {
                add_members(record_of(list->getType()), {list->getInits(), list->getNumInits()});
            }
        }
    }
    pass_outputs_back();
}

/// What a function stores through a reference parameter lands in its callers' arguments.
void Stores::pass_outputs_back() {
    std::set<std::pair<const Decl*, const Expr*>> passed;
    while (!outputs_.empty()) {
        const auto output = outputs_.back();
        outputs_.pop_back();
        if (passed.insert(output).second) {
            for (const Expr* argument : arguments_[output.first]) {
                add_through(argument, output.second);
            }
        }
    }
}

ArrayRef<const Expr*> Stores::into(const Decl* place) const {
    const auto found = values_.find(place->getCanonicalDecl());
    return found != values_.end() ? llvm::makeArrayRef(found->second) : llvm::None;
}

void Stores::add(const Decl* place, const Expr* value) {
    // A library's members, such as those of std::pair, serve too many purposes to be told apart.
    if (place != nullptr && value != nullptr && !is_library(place)) {
        values_[place->getCanonicalDecl()].push_back(value);
    }
}

/// `a.b[i].c = value` stores into `c`, `b` and `a`.
void Stores::add_through(const Expr* target, const Expr* value) {
    target = stripped(target);
    if (const auto* name = dyn_cast<DeclRefExpr>(target)) {
        add(name->getDecl(), value);
        if (isa<ParmVarDecl>(name->getDecl()) && name->getDecl()->getType()->isReferenceType()) {
            outputs_.emplace_back(name->getDecl(), value);
        }
    } else if (const auto* member = dyn_cast<MemberExpr>(target)) {
        add(member->getMemberDecl(), value);
        if (!member->isArrow()) {
            add_through(member->getBase(), value);
        }
    } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(target)) {
        if (stripped(element->getBase())->getType()->isArrayType()) {
            add_through(element->getBase(), value);
        }
    } else if (const auto* access = dyn_cast<CallExpr>(target)) {
        const Call call{access};
        if (call.owner != nullptr && is_library(call.owner) && !is_handle(call.owner)) {
            add_through(call.object, value);
        }
    }
}

void Stores::add_arguments(const FunctionDecl* callee, ArrayRef<const Expr*> arguments) {
    if (const FunctionDecl* definition = callee->getDefinition()) {
        for (const auto [parameter, argument] : llvm::zip(definition->parameters(), arguments)) {
            add(parameter, argument);
            arguments_[parameter].push_back(argument);
        }
    }
}

void Stores::add_members(Record aggregate, ArrayRef<const Expr*> values) {
    if (!aggregate->isUnion() && values.size() >= aggregate->getNumBases()) {
        values = values.drop_front(aggregate->getNumBases());
        for (const auto [field, value] : llvm::zip(aggregate->fields(), values)) {
            add(field, value);
        }
    }
}

/// For make and emplace, which choose the constructor inside a library.
void Stores::add_construction(Record record, ArrayRef<const Expr*> arguments) {
    if (record == nullptr || !record->hasDefinition()) {
        return;
    }
    if (record->isAggregate()) {
        add_members(record, arguments);
    }
    for (const CXXConstructorDecl* constructor : record->ctors()) {
        if (constructor->isReferenced() && constructor->getNumParams() >= arguments.size() &&
            constructor->getMinRequiredArguments() <= arguments.size()) {
            add_arguments(constructor, arguments);
        }
    }
}

void Stores::add_call(const CallExpr* expr) {
    const Call call{expr};
    if (call.callee == nullptr) {
        return;
    }
    add_arguments(call.callee, call.arguments);
    const StringRef name = name_of(call.callee);
    if (is_tenure(call.callee, "make make_pinned make_immortal")) {
        add_construction(record_of(expr->getType()->getPointeeType()), call.arguments);
    } else if (name.startswith("emplace") && is_managed_container(call.owner)) {
        add_construction(record_of(managed_elements_of(call.owner).back()), call.arguments);
    }
    const OverloadedOperatorKind operation = call.callee->getOverloadedOperator();
    const bool inserts = name.startswith("push") || name.contains("emplace") ||
                         name.startswith("insert") || is_among(name, "store set_value") ||
                         operation == OO_Subscript;
    if (call.owner != nullptr && (operation == OO_Equal || (inserts && is_library(call.owner)))) {
        for (std::size_t index = 0; index < call.arguments.size(); ++index) {
            if (operation == OO_Equal || is_kept_as_given(call, index)) {
                add_through(call.object, call.arguments[index]);
            }
        }
    }
}

} // namespace tenure::check
