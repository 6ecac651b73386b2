#pragma once

#include "profile/pprof.hpp"

#include <filesystem>
#include <functional>
#include <mutex>
#include <sys/types.h>

namespace tenure::detail {

inline constexpr const char* no_profiler_message =
    "tenure: no allocations are sampled: start the heap with -XX:HeapProfilePath=FILE";

/// Replaces an earlier profile at `path`, in one step. Throws std::system_error, also if some other
/// file is there.
void write_profile_file(const std::filesystem::path& path, const AllocationProfile& profile);

/// Why an allocation has failed. A full heap has just been collected.
enum class Shortage { full_heap, huge_request };

/// Writes the profiles that go to -XX:HeapProfilePath. That of the first full heap is kept: later
/// ones get ".later" after the name. A forked child's get its process id.
class ProfileOutput {
public:
    using Source = std::function<AllocationProfile()>;

    /// Throws OptionError if no profile could be written there.
    explicit ProfileOutput(const std::filesystem::path& path);

    /// Writes to `path` instead, unless that is empty. Returns the answer to `tenure cmd`.
    [[nodiscard]] std::string write_on_command(const AllocationProfile& profile,
                                               std::string_view path);

    // These write once, and warn if they fail. Another thread that runs out of memory meanwhile
    // waits, since its exception might end the process.
    void write_on_out_of_memory(Shortage shortage, const Source& source) noexcept;
    void write_at_end(const Source& source) noexcept;

    std::mutex lock;

private:
    [[nodiscard]] std::string current_path() const;
    void write_or_warn(const Source& source, bool is_announced) const noexcept;

    const std::filesystem::path path_;
    const pid_t first_process_;
    bool has_run_out_ = false;
    bool has_had_huge_request_ = false;
    bool has_ended_ = false;
};

} // namespace tenure::detail
