#pragma once

#include "origins.hpp"
#include "reporter.hpp"

namespace tenure::check {

/// All that the rules know about one translation unit.
struct Analysis {
    Analysis(ASTContext& ast, bool links_net, Findings& findings)
        : context{ast}, has_net{links_net}, unit{ast}, types{unit}, stores{unit}, reporter{
                                                                                      ast,
                                                                                      findings} {}

    Origins origins(std::set<const Decl*> held = {}) {
        return {unit, types, stores, std::move(held)};
    }

    /// The variables whose objects a Pin holds at `location`.
    [[nodiscard]] std::set<const Decl*> pinned_at(SourceLocation location) const;

    /// A plain pointer into the heap inside `type`. If the type does not show it, one of the values
    /// given to `place`, which may be null, must.
    struct Evidence {
        QualType type;
        Note note;

        explicit operator bool() const { return !type.isNull(); }
    };
    Evidence pointer_in(QualType type, const ValueDecl* place, std::set<const Decl*> held = {});

    ASTContext& context;
    bool has_net;
    Unit unit;
    Types types;
    Stores stores;
    Reporter reporter;
};

/// Points to the member that holds `part`.
Note note_on(const Part& part);

void check_objects(Analysis& analysis);
void check_native_memory(Analysis& analysis);
void check_captures(Analysis& analysis);
void check_coroutines(Analysis& analysis);
void check_bases(Analysis& analysis);
void check_raw_copies(Analysis& analysis);

/// Applies the rules for members to the elements of one of Tenure's containers.
void check_managed_elements(Analysis& analysis, QualType container, SourceLocation location,
                            const Decl* owner, const ValueDecl* place);

} // namespace tenure::check
