// The program that `tenure check` becomes. It is apart so that `tenure` does not need Clang.

#include "frontend.hpp"
#include "shared_prefix.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Threading.h>

#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <thread>

namespace tenure::check {
namespace {

enum ExitStatus : int { clean = 0, has_findings = 1, cannot_check = 2 };

constexpr const char* usage =
    "Reports pointers to managed objects that are kept where no collector sees them.\n"
    "Usage: tenure check -p BUILD [OPTIONS] [FILES...]\n\n"
    "  FILES       Sources, or folders of them. The default is all of the build's\n"
    "  -p BUILD    The folder that has compile_commands.json\n"
    "  --net       The program links tenure::scan_native: accept what that makes safe\n"
    "  -j N        Check N files at once. The default is one for each processor\n"
    "  -h, --help  Print this help\n\n"
    "A comment '// tenure-check: ignore' silences its line.\n"
    "The exit status is 1 if there are findings, and 2 if something could not be checked.\n";

struct Request {
    std::filesystem::path build;
    std::vector<std::filesystem::path> files;
    unsigned threads = llvm::hardware_concurrency().compute_thread_count();
    bool has_net = false;
    bool wants_help = false;
};

[[noreturn]] void refuse(const std::string& cause) {
    throw std::runtime_error{cause + "\nAdd --help to see the options."};
}

Request parse_arguments(char** next) {
    Request request;
    const auto value_of = [&next](llvm::StringRef option) {
        if (option.size() == 2 && *next == nullptr) {
            refuse(option.str() + " needs a value");
        }
        return option.size() == 2 ? llvm::StringRef{*next++} : option.drop_front(2).ltrim('=');
    };
    bool takes_options = true;
    while (*next != nullptr) {
        const llvm::StringRef word = *next++;
        if (word.empty()) {
            refuse("a file's name is empty");
        } else if (!takes_options || !word.startswith("-")) {
            request.files.emplace_back(word.str());
        } else if (word == "--") {
            takes_options = false;
        } else if (word == "--net") {
            request.has_net = true;
        } else if (word == "-h" || word == "--help") {
            request.wants_help = true;
        } else if (word.startswith("-p")) {
            request.build = value_of(word).str();
        } else if (!word.startswith("-j")) {
            refuse("unexpected '" + word.str() + "'");
        } else if (value_of(word).getAsInteger(10, request.threads) || request.threads == 0) {
            refuse("-j needs a number above 0");
        }
    }
    if (request.build.empty() && !request.wants_help) {
        refuse("-p BUILD is required");
    }
    return request;
}

std::vector<Outcome> run_jobs(const std::vector<Job>& jobs, const Request& request) {
    std::vector<Outcome> outcomes(jobs.size());
    std::atomic<std::size_t> taken = 0;
    std::vector<std::thread> workers;
    while (workers.size() < std::min<std::size_t>(request.threads, jobs.size())) {
        workers.emplace_back([&] {
            for (std::size_t at = taken++; at < jobs.size(); at = taken++) {
                outcomes[at] = run_job(jobs[at], request.has_net);
            }
        });
    }
    for (std::thread& worker : workers) {
        worker.join();
    }
    return outcomes;
}

ExitStatus check_build(const Request& request) {
    std::vector<Job> jobs = jobs_for(request.build, request.files);
    prepare_clang();
    const SharedPrefix prefix{jobs};
    std::vector<Outcome> outcomes = run_jobs(jobs, request);
    Findings findings;
    bool has_failed = false;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        findings.merge(outcomes[at].findings);
        if (!outcomes[at].errors.empty()) {
            has_failed = true;
            std::fprintf(stderr, "tenure: %s is not checked, since Clang cannot compile it:\n%s",
                         jobs[at].file.c_str(), outcomes[at].errors.c_str());
        }
    }
    for (const auto& [key, lines] : findings) {
        std::fputs(lines.c_str(), stdout);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        throw std::runtime_error{"cannot write the output"};
    }
    return has_failed ? cannot_check : findings.empty() ? clean : has_findings;
}

} // namespace
} // namespace tenure::check

int main(int, char** argv) {
    using namespace tenure::check;
    try {
        const Request request = parse_arguments(argv + 1);
        if (request.wants_help) {
            std::fputs(usage, stdout);
            return clean;
        }
        return check_build(request);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "tenure: %s\n", error.what());
        return cannot_check;
    }
}
