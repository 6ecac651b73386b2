#pragma once

#include "os/owned_descriptor.hpp"

#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <pwd.h>
#include <stdexcept>
#include <sys/stat.h>

// Where a process keeps the files through which tools observe it. The `tenure` command includes
// this too.

namespace tenure::detail {

/// A directory of one user's, in which each file is named after its process's id.
struct RuntimeDirectory {
    /// The JDK's tools look only in /tmp, whatever TMPDIR says.
    static std::string parent() {
        const char* const chosen = secure_getenv("TENURE_RUNTIME_DIR");
        return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    }

    /// A container's user may have no name.
    static std::string user_name() {
        passwd entry{};
        passwd* found = nullptr;
        std::array<char, 4096> buffer{};
        getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
        return found != nullptr ? found->pw_name : std::to_string(geteuid());
    }

    static RuntimeDirectory of_counters() {
        return {parent() + "/hsperfdata_" + user_name(), 0755};
    }

    /// Apart from the counters, since a JVM deletes what it does not know in their directory.
    static RuntimeDirectory of_sockets() {
        return {parent() + "/tenure_" + std::to_string(geteuid()), 0700};
    }

    /// Returns none if it does not exist, and throws if another user could have planted it or may
    /// write to it. Reach its files through the descriptor: the path could be swapped afterwards.
    [[nodiscard]] os::OwnedDescriptor open_if_present() const {
        os::OwnedDescriptor directory{open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
        if (!directory && errno == ENOENT) {
            return directory;
        }
        struct stat status {};
        os::checked_call(directory ? fstat(directory.get(), &status) : -1, path);
        if (!S_ISDIR(status.st_mode)) {
            throw std::runtime_error{
                path + (S_ISLNK(status.st_mode) ? " is a symbolic link" : " is not a directory")};
        }
        if (status.st_uid != geteuid()) {
            throw std::runtime_error{path + " belongs to another user"};
        }
        if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
            throw std::runtime_error{path + " is writable by other users"};
        }
        return directory;
    }

    std::string path;
    mode_t mode;
};

} // namespace tenure::detail
