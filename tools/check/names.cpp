#include "names.hpp"

namespace tenure::check {
namespace {

StringRef outermost_namespace(const Decl* decl) {
    StringRef name;
    for (const DeclContext* at = decl->getDeclContext(); at != nullptr; at = at->getParent()) {
        if (const auto* space = dyn_cast<NamespaceDecl>(at)) {
            name = space->getName();
        }
    }
    return name;
}

void add_types(ArrayRef<TemplateArgument> arguments, std::vector<QualType>& types) {
    for (const TemplateArgument& argument : arguments) {
        if (argument.getKind() == TemplateArgument::Type) {
            types.push_back(argument.getAsType());
        } else if (argument.getKind() == TemplateArgument::Pack) {
            add_types(argument.getPackAsArray(), types);
        }
    }
}

} // namespace

bool is_among(StringRef name, StringRef list) {
    while (!list.empty()) {
        const auto [word, rest] = list.split(' ');
        if (word == name) {
            return true;
        }
        list = rest;
    }
    return false;
}

StringRef name_of(const NamedDecl* decl) {
    return decl != nullptr && decl->getIdentifier() != nullptr ? decl->getName() : "";
}

bool is_library(SourceLocation location, const SourceManager& sources) {
    if (location.isInvalid()) {
        return true;
    }
    location = sources.getExpansionLoc(location);
    return sources.isInSystemHeader(location) ||
           sources.getFilename(location).contains("include/tenure/");
}

bool is_library(const Decl* decl) {
    return is_library(decl->getLocation(), decl->getASTContext().getSourceManager());
}

bool in_std(const Decl* decl) {
    return decl != nullptr && is_among(outermost_namespace(decl), "std __gnu_cxx");
}

bool in_tenure(const Decl* decl) {
    return decl != nullptr && outermost_namespace(decl) == "tenure" && is_library(decl);
}

bool is_std(const NamedDecl* decl, StringRef names) {
    return is_among(name_of(decl), names) && in_std(decl);
}

bool is_tenure(const NamedDecl* decl, StringRef names) {
    if (!is_among(name_of(decl), names)) {
        return false;
    }
    const auto* space = dyn_cast<NamespaceDecl>(decl->getDeclContext());
    return is_among(name_of(space), "tenure detail") && outermost_namespace(decl) == "tenure";
}

bool is_handle(Record record) {
    return is_tenure(record, "Ref AtomicRef InteriorRef Root WeakRoot Soft Weak Phantom");
}

bool is_managed_container(Record record) {
    return is_tenure(record, "Array Vector Deque HashMap HashSet Map Set WeakMap String");
}

bool is_factory(const FunctionDecl* function) {
    return is_tenure(function, "make make_pinned make_immortal make_array") &&
           function->getReturnType()->isPointerType();
}

Record canonical(Record record) {
    return record != nullptr && record->hasDefinition() ? record->getDefinition()
           : record != nullptr                          ? record->getCanonicalDecl()
                                                        : nullptr;
}

Record record_of(QualType type) {
    return type.isNull() ? nullptr
                         : canonical(type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl());
}

std::vector<Record> bases_of(Record record) {
    std::vector<Record> bases;
    if (record->hasDefinition()) {
        for (const CXXBaseSpecifier& specifier : record->bases()) {
            if (const Record base = record_of(specifier.getType())) {
                bases.push_back(base);
            }
        }
    }
    return bases;
}

std::vector<QualType> type_arguments(Record record) {
    std::vector<QualType> types;
    if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record)) {
        add_types(instance->getTemplateArgs().asArray(), types);
    }
    return types;
}

std::vector<QualType> type_arguments(const FunctionDecl* function) {
    std::vector<QualType> types;
    if (const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs()) {
        add_types(arguments->asArray(), types);
    }
    return types;
}

std::vector<QualType> alternatives_of(Record record) {
    if (is_std(record, "stack queue priority_queue")) {
        return {type_arguments(record).at(1)};
    }
    if (is_std(record, "optional variant pair tuple array atomic") ||
        is_tenure(record, "Optional Variant")) {
        return type_arguments(record);
    }
    return {};
}

std::vector<QualType> managed_elements_of(Record record) {
    if (!is_managed_container(record)) {
        return {};
    }
    std::vector<QualType> types = type_arguments(record);
    types.resize(std::min<std::size_t>(types.size(), name_of(record).endswith("Map") ? 2 : 1));
    if (name_of(record) == "WeakMap") {
        types.erase(types.begin()); // the keys are referred to, not held
    }
    return types;
}

NativeBlock native_block_of(Record record) {
    if (record == nullptr || !is_library(record) || in_tenure(record) ||
        !alternatives_of(record).empty()) {
        return {};
    }
    const std::vector<QualType> arguments = type_arguments(record);
    if (is_std(record, "promise future shared_future")) {
        return {arguments.at(0)};
    }
    // Going by the allocator finds other libraries' containers too, and gives a map's pair.
    for (const QualType argument : arguments) {
        const Record allocator = record_of(argument);
        const std::vector<QualType> allocated = type_arguments(allocator);
        if (name_of(allocator).contains_insensitive("alloc") && !allocated.empty()) {
            return {allocated[0], is_tenure(allocator, "scanned_allocator"), in_std(allocator)};
        }
    }
    return {};
}

const Expr* stripped(const Expr* expr) {
    for (const Expr* before = nullptr; expr != before;) {
        before = expr;
        expr = expr->IgnoreImplicit()->IgnoreParenCasts();
    }
    return expr;
}

Call::Call(const CallExpr* call)
    : callee{call->getDirectCallee()}, arguments(call->arg_begin(), call->arg_end()) {
    if (const auto* member_call = dyn_cast<CXXMemberCallExpr>(call)) {
        object = member_call->getImplicitObjectArgument();
    } else if (isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee)) {
        object = arguments.front();
        arguments.erase(arguments.begin());
    }
    if (object != nullptr) {
        const QualType type = object->IgnoreParenImpCasts()->getType();
        owner = record_of(type->isPointerType() ? type->getPointeeType() : type);
    }
}

} // namespace tenure::check
