#include "process/counter_file.hpp"

#include "observe/perf_format.hpp"
#include "observe/runtime_directory.hpp"

#include <fmt/format.h>

#include <csignal>

namespace tenure::process {

bool process_exists(pid_t process) { return kill(process, 0) == 0 || errno == EPERM; }

CounterFile::CounterFile(pid_t process) : process_{process} {
    const auto place = detail::RuntimeDirectory::of_counters();
    const std::string name = std::to_string(process);
    path_ = place.path + '/' + name;
    if (!process_exists(process)) {
        throw std::runtime_error{"there is no process " + name};
    }
    if (const auto directory = place.open_if_present()) {
        file_ = detail::os::OwnedDescriptor{
            openat(directory.get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
    }
    if (!file_ && errno == ENOENT) {
        throw std::runtime_error{fmt::format(
            "process {} has no counters: start it as this user with -XX:+UsePerfData", process)};
    }
    if (!file_ && errno != ELOOP) {
        detail::os::checked_call(-1, "cannot open " + path_);
    }
    struct stat status {};
    if (fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
        throw std::runtime_error{path_ + " is not a regular file"};
    }
}

// The lock alone does not tell, since a forked child keeps it.
bool CounterFile::is_live() const {
    struct stat status {};
    return fstat(file_.get(), &status) == 0 && status.st_nlink != 0 && process_exists(process_) &&
           detail::perf::has_writer(file_.get());
}

Counters CounterFile::read() const {
    // The writer does not wait for readers. Two readings that agree are of one sample.
    std::string bytes = read_bytes();
    for (int attempt = 0; attempt < 4; ++attempt) {
        if (const std::string earlier = std::exchange(bytes, read_bytes()); earlier == bytes) {
            break;
        }
    }
    try {
        return Counters{bytes};
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{path_ + ' ' + error.what()};
    }
}

Counters CounterFile::read_live() const {
    Counters counters = read();
    if (!is_live()) {
        throw std::runtime_error{fmt::format(
            "the counters of process {} are left from a heap that has ended", process_)};
    }
    return counters;
}

// Not mapped: a file that is cut short would raise SIGBUS.
std::string CounterFile::read_bytes() const {
    std::string bytes(std::size_t{256} << 10, '\0');
    const auto length = static_cast<int>(pread(file_.get(), bytes.data(), bytes.size(), 0));
    bytes.resize(static_cast<std::size_t>(detail::os::checked_call(length, path_)));
    return bytes;
}

} // namespace tenure::process
