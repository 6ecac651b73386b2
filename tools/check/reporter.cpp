#include "reporter.hpp"

#include "names.hpp"

#include <clang/Basic/FileManager.h>

namespace tenure::check {
namespace {

bool silences(StringRef line, StringRef rule) {
    constexpr StringRef marker = "tenure-check: ignore";
    const std::size_t at = line.find(marker);
    if (at == StringRef::npos || !(line.take_front(at).contains("//") || line.contains("/*"))) {
        return false;
    }
    StringRef rest = line.drop_front(at + marker.size());
    if (!rest.consume_front("(")) {
        return true;
    }
    SmallVector<StringRef> rules;
    rest.split(')').first.split(rules, ',');
    return llvm::any_of(rules, [rule](StringRef named) { return named.trim() == rule; });
}

SourceLocation instantiation_of(const Decl* decl) {
    for (; decl != nullptr; decl = dyn_cast_or_null<Decl>(decl->getDeclContext())) {
        SourceLocation location;
        if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
            location = function->getPointOfInstantiation();
        } else if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(decl)) {
            location = record->getPointOfInstantiation();
        }
        if (!is_library(location, decl->getASTContext().getSourceManager())) {
            return location;
        }
    }
    return {};
}

} // namespace

void Reporter::report(SourceLocation location, const Decl* owner, StringRef rule,
                      const std::string& text, const Note& note) {
    if (is_library(location, sources_)) {
        return;
    }
    location = sources_.getExpansionLoc(location);
    if (is_silenced(location, rule)) {
        return;
    }
    const unsigned number = sources_.getExpansionLineNumber(location);
    std::string lines = line(location, "warning: " + text + " [" + rule.str() + "]");
    for (const Note& extra : {note, Note{instantiation_of(owner), "instantiated here"}}) {
        if (!is_library(extra.location, sources_) &&
            (sources_.getExpansionLineNumber(extra.location) != number ||
             file_of(extra.location) != file_of(location))) {
            lines += line(extra.location, "note: " + extra.text);
        }
    }
    findings_.try_emplace({file_of(location), number, rule.str()}, std::move(lines));
}

bool Reporter::is_silenced(SourceLocation location, StringRef rule) const {
    const auto [file, offset] = sources_.getDecomposedLoc(location);
    const StringRef text = sources_.getBufferData(file);
    // If there is no newline before, npos + 1 is the start of the file.
    const std::size_t start = text.rfind('\n', offset) + 1;
    if (silences(text.drop_front(start).split('\n').first, rule)) {
        return true;
    }
    const StringRef above = start == 0 ? "" : text.slice(text.rfind('\n', start - 1) + 1, start);
    return above.ltrim().startswith("//") && silences(above, rule);
}

/// The real path, so that a header has one name however it was reached.
std::string Reporter::file_of(SourceLocation location) const {
    const StringRef name = sources_.getFilename(sources_.getExpansionLoc(location));
    SmallString<256> path;
    const bool failed = !!sources_.getFileManager().getVirtualFileSystem().getRealPath(name, path);
    return (failed ? name : path.str()).str();
}

std::string Reporter::line(SourceLocation location, const std::string& text) const {
    return file_of(location) + ":" + std::to_string(sources_.getExpansionLineNumber(location)) +
           ":" + std::to_string(sources_.getExpansionColumnNumber(location)) + ": " + text + "\n";
}

std::string Reporter::quoted(QualType type) const {
    PrintingPolicy policy = context_.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    policy.AnonymousTagLocations = false;
    return "'" + type.getCanonicalType().getAsString(policy) + "'";
}

std::string Reporter::quoted(const NamedDecl* decl) {
    return name_of(decl).empty() ? "'(unnamed)'" : "'" + name_of(decl).str() + "'";
}

} // namespace tenure::check
