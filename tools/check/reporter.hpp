#pragma once

#include "clang.hpp"
#include "finding.hpp"

#include <string>

namespace tenure::check {

struct Note {
    SourceLocation location; ///< invalid for no note
    std::string text;
};

/// Words findings as a compiler does, and leaves out those that a comment silences.
class Reporter {
public:
    Reporter(const ASTContext& context, Findings& findings)
        : context_{context}, sources_{context.getSourceManager()}, findings_{findings} {}

    /// `owner` is the declaration that the fault is in, which may be a template's instantiation.
    void report(SourceLocation location, const Decl* owner, StringRef rule, const std::string& text,
                const Note& note = {});

    [[nodiscard]] std::string quoted(QualType type) const;
    [[nodiscard]] static std::string quoted(const NamedDecl* decl);

private:
    [[nodiscard]] bool is_silenced(SourceLocation location, StringRef rule) const;
    [[nodiscard]] std::string file_of(SourceLocation location) const;
    [[nodiscard]] std::string line(SourceLocation location, const std::string& text) const;

    const ASTContext& context_;
    const SourceManager& sources_;
    Findings& findings_;
};

} // namespace tenure::check
