#include "observe/process_file.hpp"

#include "os/output.hpp"

#include <atomic>

namespace tenure::detail {
namespace {

/// It uses atomics and no lock, since a forked child could inherit a lock that is held. It has no
/// destructor, so that it still works in exit().
struct ProcessFileClaim {
    /// A child inherits its parent's id here, which tells it that the file is not its own.
    std::atomic<pid_t> process{0};
    /// Whoever takes the descriptor out removes the file.
    std::atomic<int> directory{-1};
    std::atomic<bool> warned{false};

    /// False if it was gone already.
    bool remove_file() {
        const int taken = directory.exchange(-1);
        if (taken >= 0) {
            unlinkat(taken, std::to_string(getpid()).c_str(), 0);
        }
        return taken >= 0;
    }
};

constinit std::array<ProcessFileClaim, 2> process_file_claims;

ProcessFileClaim& claim_to(ProcessFile::Kind kind) {
    return process_file_claims[static_cast<std::size_t>(kind)];
}

__attribute__((destructor)) void remove_process_files_at_exit() {
    for (ProcessFileClaim& claim : process_file_claims) {
        if (claim.process == getpid()) {
            claim.remove_file();
        }
    }
}

} // namespace

ProcessFile::ProcessFile(Kind kind, InUse in_use)
    : kind_{kind}, place_{kind == Kind::counters ? RuntimeDirectory::of_counters()
                                                 : RuntimeDirectory::of_sockets()} {
    if (mkdir(place_.path.c_str(), place_.mode) != 0 && errno != EEXIST) {
        os::checked_call(-1, place_.path);
    }
    directory_ = place_.open_if_present();
    os::checked_call(directory(), place_.path);

    ProcessFileClaim& claim = claim_to(kind);
    if (claim.process.exchange(process_) == process_) {
        throw std::runtime_error{"another heap of this process has " + path()};
    }
    claim.directory = -1;
    if (in_use(directory(), name_)) {
        claim.process = 0;
        throw std::runtime_error{"another program has " + path()};
    }
    // A leftover of a killed process, or a link. If it stays, creating the file fails.
    unlinkat(directory(), name_.c_str(), 0);
    claim.directory = directory();
}

ProcessFile::~ProcessFile() {
    if (process_ != getpid()) {
        return;
    }
    ProcessFileClaim& claim = claim_to(kind_);
    if (!claim.remove_file()) {
        directory_.release(); // exit() may be using it on another thread
    }
    claim.process = 0;
}

void ProcessFile::warn_once(Kind kind, std::string_view reason) {
    if (!claim_to(kind).warned.exchange(true)) {
        const std::string flag = kind == Kind::counters ? "UsePerfData" : "StartAttachListener";
        os::warn("going on without -XX:+" + flag + ": " + std::string{reason});
    }
}

} // namespace tenure::detail
