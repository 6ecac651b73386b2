#pragma once

#include "observe/perf_counters.hpp"
#include "observe/process_file.hpp"
#include "os/futex.hpp"
#include "os/thread.hpp"

#include <memory>

namespace tenure::detail {

/// Keeps the counter file of -XX:+UsePerfData up to date, from a thread that no pause waits for.
///
/// It overwrites the file in place, which the readers' mappings show at once. It maps nothing
/// itself: a store to a mapping raises SIGBUS when the disk is full or the file was cut short.
class PerfSampler {
public:
    /// Warns and returns null if it cannot.
    static std::unique_ptr<PerfSampler> start(const PerfCounters& counters);

    explicit PerfSampler(PerfCounters counters);
    ~PerfSampler();

    /// In a forked child, in place of the destructor: the thread may have been changing the rest.
    void leave_to_parent() { file_ = os::OwnedDescriptor{}; }

private:
    void write_sample(bool ready);
    void keep_sampling();

    const PerfCounters counters_;
    os::OwnedDescriptor file_; ///< its lock outlasts the name
    std::optional<ProcessFile> name_;
    os::FutexWord ending_{0};
    os::Thread thread_{"tenure-perf", [this] { keep_sampling(); }};
};

} // namespace tenure::detail
