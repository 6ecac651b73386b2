// What containers, globals, exceptions and allocated memory may hold.

#include "rules.hpp"

namespace tenure::check {
namespace {

/// Memory that no collector reads.
struct Memory {
    const char* rule; ///< for a plain pointer in it
    const char* fix;
};

constexpr Memory container_memory{
    "pointer-in-container",
    "hold a tenure::Root, use one of Tenure's containers, or give it a tenure::scanned_allocator"};
constexpr Memory global_memory{"pointer-in-global", "hold a tenure::Root"};
constexpr Memory exception_memory{"pointer-in-exception", "hold a tenure::Root"};
constexpr Memory allocated_memory{
    "pointer-in-native-memory",
    "hold a tenure::Root, or allocate with tenure::make or a tenure::scanned_allocator"};

struct Site {
    SourceLocation location;
    const Decl* owner;
    const ValueDecl* place = nullptr; ///< the variable or member, if there is one
    const Expr* value = nullptr;      ///< or else what it is made from
};

void check_kept(Analysis& analysis, const Site& site, QualType type, const Memory& memory,
                const std::string& description) {
    Reporter& reporter = analysis.reporter;
    const Part ref = analysis.types.contents(type).ref;
    auto pointer = analysis.pointer_in(type, site.place);
    if (!pointer && analysis.types.contents(type).has_address &&
        analysis.origins().points_into_heap(site.value)) {
        pointer.type = type;
    }
    if (ref) {
        reporter.report(site.location, site.owner, "ref-outside-heap",
                        description + " holds " + reporter.quoted(ref.type) +
                            ", which works only in a managed object or on a stack; " + memory.fix,
                        note_on(ref));
    } else if (pointer) {
        reporter.report(site.location, site.owner, memory.rule,
                        description + " holds " + reporter.quoted(pointer.type) +
                            ", which points to a managed object where no collector sees it; " +
                            memory.fix,
                        pointer.note);
    }
}

/// Does not enter the user's classes, whose members have reports of their own.
void check_containers(Analysis& analysis, const Site& site, QualType type) {
    const Record record = record_of(type);
    if (record == nullptr) {
        return;
    }
    check_managed_elements(analysis, type, site.location, site.owner, site.place);
    std::vector<QualType> inner =
        is_managed_container(record) ? managed_elements_of(record) : alternatives_of(record);
    if (const NativeBlock block = native_block_of(record); !block.element.isNull()) {
        if (!block.is_scanned && !(analysis.has_net && block.is_from_new)) {
            check_kept(analysis, site, block.element, container_memory,
                       analysis.reporter.quoted(type));
        }
        inner.push_back(block.element);
    }
    for (const QualType part : inner) {
        check_containers(analysis, site, part);
    }
}

void check_allocated(Analysis& analysis, const Site& site, QualType type, bool is_from_new) {
    if (!(analysis.has_net && is_from_new)) {
        check_kept(analysis, site, type, allocated_memory,
                   is_from_new ? "memory from new" : "memory from malloc");
    }
    check_containers(analysis, site, type);
}

void check_thrown(Analysis& analysis, Site site, const Expr* thrown) {
    if (thrown != nullptr && !analysis.has_net) {
        site.value = thrown;
        check_kept(analysis, site, thrown->getType(), exception_memory, "the exception");
    }
}

void check_allocating_call(Analysis& analysis, const Site& site, const CallExpr* call) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (is_factory(callee)) {
        check_containers(analysis, site, call->getType()->getPointeeType());
    } else if (is_std(callee, "make_exception_ptr throw_with_nested")) {
        check_thrown(analysis, site, call->getArg(0));
    } else if (is_std(callee, "make_unique make_shared make_unique_for_overwrite "
                              "make_shared_for_overwrite allocate_shared")) {
        const bool is_scanned =
            name_of(callee) == "allocate_shared" &&
            is_tenure(record_of(call->getArg(0)->getType()), "scanned_allocator");
        if (!is_scanned) {
            check_allocated(analysis, site, type_arguments(callee).at(0), true);
        }
    }
}

void check_cast_of_memory(Analysis& analysis, const Site& site, const ExplicitCastExpr* cast) {
    const auto* call = dyn_cast<CallExpr>(stripped(cast));
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee == nullptr || !cast->getType()->isPointerType() || !is_library(callee)) {
        return;
    }
    const bool is_from_new = callee->isReplaceableGlobalAllocationFunction();
    if (is_from_new || is_among(name_of(callee), "malloc calloc realloc reallocarray "
                                                 "aligned_alloc memalign mmap")) {
        check_allocated(analysis, site, cast->getType()->getPointeeType(), is_from_new);
    }
}

void check_expression(Analysis& analysis, const Stmt* statement, const Decl* owner) {
    if (const auto* thrown = dyn_cast<CXXThrowExpr>(statement)) {
        check_thrown(analysis, {thrown->getBeginLoc(), owner}, thrown->getSubExpr());
    } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
        check_allocating_call(analysis, {call->getBeginLoc(), owner}, call);
    } else if (const auto* made = dyn_cast<CXXTemporaryObjectExpr>(statement)) {
        check_containers(analysis, {made->getBeginLoc(), owner}, made->getType());
    } else if (const auto* result = dyn_cast<ReturnStmt>(statement)) {
        // `return {a, b};` makes a container that no declaration names.
        const Expr* value = result->getRetValue();
        const auto* list = value != nullptr ? dyn_cast<CXXConstructExpr>(stripped(value)) : nullptr;
        if (list != nullptr && list->isListInitialization() && list->getNumArgs() > 0) {
            check_containers(analysis, {list->getBeginLoc(), owner}, list->getType());
        }
    } else if (const auto* cast = dyn_cast<ExplicitCastExpr>(statement)) {
        check_cast_of_memory(analysis, {cast->getBeginLoc(), owner}, cast);
        if (cast->isPRValue()) {
            check_containers(analysis, {cast->getBeginLoc(), owner}, cast->getType());
        }
    } else if (const auto* allocation = dyn_cast<CXXNewExpr>(statement)) {
        const FunctionDecl* allocator = allocation->getOperatorNew();
        if (allocator != nullptr && allocator->isReplaceableGlobalAllocationFunction()) {
            const Site site{allocation->getBeginLoc(), owner, nullptr,
                            allocation->getInitializer()};
            check_allocated(analysis, site, allocation->getAllocatedType(), true);
        }
    }
}

} // namespace

void check_native_memory(Analysis& analysis) {
    for (const Record record : analysis.unit.records) {
        for (const FieldDecl* field : record->fields()) {
            check_containers(analysis, {field->getLocation(), field, field}, field->getType());
        }
        for (const CXXBaseSpecifier& base : record->bases()) {
            check_containers(analysis, {base.getBeginLoc(), record}, base.getType());
        }
    }
    for (const auto& [variable, owner] : analysis.unit.variables) {
        if (!variable->isFirstDecl()) {
            continue;
        }
        const Site site{variable->getLocation(), owner, variable};
        check_containers(analysis, site, variable->getType());
        if (variable->hasGlobalStorage() && !variable->isConstexpr() && !analysis.has_net) {
            const bool is_per_thread = variable->getTLSKind() != VarDecl::TLS_None;
            check_kept(analysis, site, variable->getType(), global_memory,
                       (is_per_thread ? "the thread_local " : "the global ") +
                           Reporter::quoted(variable));
        }
    }
    for (const auto& [statement, owner] : analysis.unit.statements) {
        check_expression(analysis, statement, owner);
    }
}

} // namespace tenure::check
