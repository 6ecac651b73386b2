#include "shared_prefix.hpp"

#include "frontend.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Signals.h>

#include <fstream>
#include <map>

namespace tenure::check {
namespace {

constexpr const char* prefix_line = "#include <tenure/tenure.hpp>";

/// Writing the header costs about as much as parsing it twice.
constexpr std::size_t least_sharers = 3;

bool starts_with_prefix(const Job& job) {
    std::ifstream source{job.file};
    for (std::string line; std::getline(source, line);) {
        const llvm::StringRef text = llvm::StringRef{line}.trim();
        if (!text.empty() && !text.startswith("//")) {
            return text == prefix_line && !llvm::is_contained(job.flags, "-include");
        }
    }
    return false;
}

} // namespace

SharedPrefix::SharedPrefix(std::vector<Job>& jobs) {
    std::map<std::pair<std::string, std::vector<std::string>>, std::vector<Job*>> groups;
    for (Job& job : jobs) {
        if (starts_with_prefix(job)) {
            groups[{job.directory, job.flags}].push_back(&job);
        }
    }
    for (const auto& [key, group] : groups) {
        const std::string header = group.size() >= least_sharers ? precompile_for(*group[0]) : "";
        if (!header.empty()) {
            for (Job* job : group) {
                job->flags.insert(job->flags.end(), {"-include-pch", header});
            }
        }
    }
}

SharedPrefix::~SharedPrefix() {
    for (const std::string& file : files_) {
        llvm::sys::fs::remove(file);
    }
}

std::string SharedPrefix::precompile_for(const Job& job) {
    const std::string source = temporary_file("hpp");
    const std::string output = temporary_file("pch");
    if (source.empty() || output.empty() || !(std::ofstream{source} << prefix_line << std::endl)) {
        return "";
    }
    return precompile({job.directory, source, job.flags}, output) ? output : "";
}

std::string SharedPrefix::temporary_file(const char* extension) {
    llvm::SmallString<128> path;
    if (llvm::sys::fs::createTemporaryFile("tenure-check", extension, path)) {
        return "";
    }
    llvm::sys::RemoveFileOnSignal(path);
    return files_.emplace_back(std::filesystem::absolute(path.c_str()));
}

} // namespace tenure::check
