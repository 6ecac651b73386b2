#pragma once

#include "observe/runtime_directory.hpp"

#include <string_view>

namespace tenure::detail {

/// The right to one of the two files that are named after this process. One heap has it at a time.
/// The file goes with this object or at exit(), but never by the act of a forked child.
class ProcessFile {
public:
    enum class Kind { counters, socket };

    /// Tells whether a live program owns the file that already has the name. That may be a JVM in
    /// this process, or a process with the same id in another container.
    using InUse = bool (*)(int directory, const std::string& name);

    /// Makes the directory and frees the name, for the caller to create the file. Throws.
    ProcessFile(Kind kind, InUse in_use);
    ~ProcessFile();
    ProcessFile(const ProcessFile&) = delete;
    ProcessFile& operator=(const ProcessFile&) = delete;

    [[nodiscard]] int directory() const { return directory_.get(); }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::string path() const { return place_.path + '/' + name_; }

    /// Says that the file's flag has no effect, once in the life of the process.
    static void warn_once(Kind kind, std::string_view reason);

private:
    const Kind kind_;
    const RuntimeDirectory place_;
    const pid_t process_ = getpid();
    const std::string name_ = std::to_string(process_);
    os::OwnedDescriptor directory_;
};

} // namespace tenure::detail
