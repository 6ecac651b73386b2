#pragma once

#include "os/owned_descriptor.hpp"
#include "process/counters.hpp"

namespace tenure::process {

/// A zombie counts, and so does another user's process.
bool process_exists(pid_t process);

/// The counter file of one of this user's processes. Failures throw std::runtime_error.
class CounterFile {
public:
    explicit CounterFile(pid_t process);

    /// False once the heap or its process has ended, in whatever way.
    [[nodiscard]] bool is_live() const;

    [[nodiscard]] Counters read() const;

    /// The same, but it refuses what is left from a heap that has ended.
    [[nodiscard]] Counters read_live() const;

private:
    [[nodiscard]] std::string read_bytes() const;

    pid_t process_;
    std::string path_;
    detail::os::OwnedDescriptor file_;
};

} // namespace tenure::process
