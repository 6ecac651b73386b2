#include "frontend.hpp"

#include "rules.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include <stdexcept>

namespace tenure::check {
namespace {

class RuleConsumer : public ASTConsumer {
public:
    RuleConsumer(bool has_net, Findings& findings) : has_net_{has_net}, findings_{findings} {}

    /// A library's templates stay, since they may be what instantiates the user's.
    bool shouldSkipFunctionBody(Decl* decl) override {
        return is_library(decl) && !decl->isTemplated();
    }

    void HandleTranslationUnit(ASTContext& context) override {
        if (context.getDiagnostics().hasErrorOccurred()) {
            return;
        }
        const bool links_net = context.Idents.get("TENURE_SCAN_NATIVE").hasMacroDefinition();
        Analysis analysis{context, has_net_ || links_net, findings_};
        check_objects(analysis);
        check_native_memory(analysis);
        check_captures(analysis);
        check_coroutines(analysis);
        check_bases(analysis);
        check_raw_copies(analysis);
    }

private:
    bool has_net_;
    Findings& findings_;
};

class RuleAction : public ASTFrontendAction {
public:
    RuleAction(bool has_net, Findings& findings) : has_net_{has_net}, findings_{findings} {}

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
        compiler.getFrontendOpts().SkipFunctionBodies = true;
        return std::make_unique<RuleConsumer>(has_net_, findings_);
    }

private:
    bool has_net_;
    Findings& findings_;
};

/// Returns the errors, if there are any. `mode` is the flags that say what to do with the file.
std::string run_clang(const Job& job, const std::vector<std::string>& mode,
                      std::unique_ptr<FrontendAction> action) {
    // One with a working directory of its own, since the process's is shared by the threads.
    const IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk{
        llvm::vfs::createPhysicalFileSystem().release()};
    if (disk->setCurrentWorkingDirectory(job.directory.string()) ||
        !disk->exists(job.file.string())) {
        return "the file or its build folder is gone: configure the build again\n";
    }
    // The driver is not run: its path says where to look for libc++.
    std::vector<std::string> command{std::string{TENURE_CLANG_ROOT} + "/bin/clang++",
                                     std::string{"-resource-dir="} + TENURE_CLANG_RESOURCES,
                                     "-Wno-everything",
                                     "-fno-caret-diagnostics",
                                     "-ferror-limit=5",
                                     "-fsized-deallocation",
                                     "-std=gnu++20"};
    llvm::append_range(command, job.flags);
    llvm::append_range(command, mode);
    command.push_back(job.file);

    const IntrusiveRefCntPtr<FileManager> files{new FileManager{{}, disk}};
    std::string errors;
    llvm::raw_string_ostream stream{errors};
    TextDiagnosticPrinter printer{stream, new DiagnosticOptions};
    tooling::ToolInvocation invocation{std::move(command), std::move(action), files.get()};
    invocation.setDiagnosticConsumer(&printer);
    bool has_run = false;
    if (!llvm::CrashRecoveryContext{}.RunSafely([&] { has_run = invocation.run(); })) {
        return errors + "Clang or the checker crashed on it\n";
    }
    if (has_run && printer.getNumErrors() == 0) {
        return "";
    }
    return errors.empty() ? "Clang gave no reason\n" : errors;
}

} // namespace

void prepare_clang() {
    if (!std::filesystem::exists(TENURE_CLANG_RESOURCES "/include/stddef.h")) {
        throw std::runtime_error{"Clang's builtin headers are not in " TENURE_CLANG_RESOURCES
                                 ": install them (Debian's libclang-common-14-dev)"};
    }
    // Code that only g++ has seen can crash Clang, which must not lose the other files' findings.
    llvm::CrashRecoveryContext::Enable();
}

bool precompile(const Job& job, const std::string& output) {
    return run_clang(job, {"-fpch-instantiate-templates", "-o", output, "-x", "c++-header"},
                     std::make_unique<GeneratePCHAction>())
        .empty();
}

Outcome run_job(const Job& job, bool has_net) {
    Outcome outcome;
    outcome.errors = run_clang(job, {"-fsyntax-only", "-x", "c++"},
                               std::make_unique<RuleAction>(has_net, outcome.findings));
    return outcome;
}

} // namespace tenure::check
