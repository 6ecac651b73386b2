#pragma once

#include "config/log_settings.hpp"

#include <unistd.h>

namespace tenure::detail {

/// Where a log goes: a standard stream, or a file that is rotated as HotSpot does it.
///
/// The first failure to write gives one warning and ends the log.
class LogFile {
public:
    /// A file that is there already is archived, unless `file_count` is 0 or the rotation is JDK
    /// 8's. `heading` begins each file. Throws OptionError.
    explicit LogFile(const LogSettings& settings, std::string heading = {});
    ~LogFile();
    LogFile(const LogFile&) = delete;
    LogFile& operator=(const LogFile&) = delete;

    /// The text is never split over two files.
    void write(std::string_view text);

private:
    [[nodiscard]] std::string archive_name(unsigned number) const;
    [[nodiscard]] unsigned oldest_archive() const;

    /// The file that is being written.
    [[nodiscard]] std::string current_name() const;

    // These return 0 or an errno.
    int begin();
    int follow_fork();
    int archive();
    int next_jdk8_file();
    int open();

    void close();

    std::string pattern_;
    pid_t process_ = getpid();
    std::string name_;
    const bool is_file_;
    const Rotation rotation_;
    const std::string heading_;
    unsigned file_count_;
    const std::size_t file_bytes_;
    int descriptor_ = -1;
    std::size_t written_ = 0;
    unsigned next_archive_ = 0;
};

/// Replaces %p with the process id, and %t with the time.
std::string expand_file_name(std::string name);

} // namespace tenure::detail
