#include "observe/log_file.hpp"

#include "config/flag_text.hpp"
#include "observe/log_text.hpp"
#include "os/output.hpp"

#include <tenure/errors.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace tenure::detail {

std::string expand_file_name(std::string name) {
    const auto replace = [&](std::string_view pattern, const std::string& value) {
        for (std::size_t at = name.find(pattern); at != std::string::npos;
             at = name.find(pattern, at)) {
            name.replace(at, pattern.size(), value);
        }
    };
    replace("%p", std::to_string(getpid()));
    replace("%t", calendar_text(WallClock::now(), "%Y-%m-%d_%H-%M-%S"));
    return name;
}

LogFile::LogFile(const LogSettings& settings, std::string heading)
    : is_file_{settings.output.starts_with("file=")}, rotation_{settings.rotation},
      heading_{std::move(heading)}, file_count_{settings.file_count}, file_bytes_{
                                                                          settings.file_bytes} {
    if (!is_file_) {
        name_ = settings.output;
        descriptor_ = name_ == "stdout" ? STDOUT_FILENO : STDERR_FILENO;
        file_count_ = 0;
        return;
    }
    pattern_ = settings.output.substr(std::string_view{"file="}.size());
    if (const int error = begin(); error != 0) {
        throw OptionError{"cannot open the log file " + quoted_text(name_) + ": " +
                          std::generic_category().message(error)};
    }
    write(heading_);
}

LogFile::~LogFile() { close(); }

int LogFile::begin() {
    name_ = expand_file_name(pattern_);
    struct stat status {};
    const bool exists = lstat(name_.c_str(), &status) == 0;
    // A pipe, a device or a link such as /dev/stdout stays where it is.
    file_count_ = exists && !S_ISREG(status.st_mode) ? 0 : file_count_;
    if (rotation_ == Rotation::jdk8) {
        next_archive_ = 0;
        return open();
    }
    next_archive_ = oldest_archive();
    return exists && status.st_size != 0 && file_count_ != 0 ? archive() : open();
}

// A child gets a file of its own if the name has the process id. Otherwise it appends to its
// parent's, and leaves rotation to that.
int LogFile::follow_fork() {
    if (pattern_.find("%p") == std::string::npos) {
        file_count_ = 0;
        return 0;
    }
    close();
    const int error = begin();
    return error != 0 ? error : os::write_all(descriptor_, heading_);
}

std::string LogFile::archive_name(unsigned number) const {
    if (rotation_ == Rotation::jdk8) {
        return file_count_ > 1 ? name_ + '.' + std::to_string(number) : name_;
    }
    return os::text("%s.%0*u", name_.c_str(),
                    static_cast<int>(std::to_string(file_count_ - 1).size()), number);
}

std::string LogFile::current_name() const {
    return rotation_ == Rotation::jdk8 && file_count_ > 1 ? archive_name(next_archive_) + ".current"
                                                          : name_;
}

unsigned LogFile::oldest_archive() const {
    unsigned oldest = 0;
    std::pair oldest_time{std::numeric_limits<time_t>::max(), 0L};
    for (unsigned number = 0; number < file_count_; ++number) {
        struct stat status {};
        if (lstat(archive_name(number).c_str(), &status) != 0) {
            return number;
        }
        if (const std::pair time{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
            time < oldest_time) {
            oldest = number;
            oldest_time = time;
        }
    }
    return oldest;
}

int LogFile::archive() {
    close();
    // Someone may have removed the file.
    if (rename(current_name().c_str(), archive_name(next_archive_).c_str()) != 0 &&
        errno != ENOENT) {
        return errno;
    }
    next_archive_ = (next_archive_ + 1) % file_count_;
    return open();
}

// By these lines, parsers tell a file that goes on from one that a new process has begun.
// The unified format has neither them nor a heading.
int LogFile::next_jdk8_file() {
    const auto note = [&](const char* what) {
        return heading_.empty()
                   ? ""
                   : calendar_text(WallClock::now(), "%Y-%m-%d %H:%M:%S") + " GC log file " + what +
                         ' ' + printable_text(archive_name(next_archive_)) + '\n';
    };
    int error = os::write_all(descriptor_, note("has reached the maximum size. Saved as"));
    error = error != 0 ? error : archive();
    if (error != 0) {
        return error;
    }
    // The new file takes the place of the oldest.
    if (file_count_ > 1) {
        unlink(archive_name(next_archive_).c_str());
    }
    return os::write_all(descriptor_, note("created") + heading_);
}

int LogFile::open() {
    written_ = 0;
    descriptor_ =
        ::open(current_name().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    return descriptor_ < 0 ? errno : 0;
}

void LogFile::close() {
    if (const int descriptor = std::exchange(descriptor_, -1); is_file_ && descriptor >= 0) {
        ::close(descriptor);
    }
}

void LogFile::write(std::string_view text) {
    if (descriptor_ < 0 || text.empty()) {
        return;
    }
    int error = std::exchange(process_, getpid()) != getpid() ? follow_fork() : 0;
    if (error == 0 && file_count_ != 0 && file_bytes_ != 0 && written_ >= file_bytes_) {
        error = rotation_ == Rotation::jdk8 ? next_jdk8_file() : archive();
    }
    error = error != 0 ? error : os::write_all(descriptor_, text);
    written_ += text.size();
    if (error != 0) {
        close();
        os::warn("the log to " + quoted_text(name_) +
                 " ends here: " + std::generic_category().message(error));
    }
}

} // namespace tenure::detail
