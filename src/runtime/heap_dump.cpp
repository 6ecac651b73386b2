#include "runtime/heap_dump.hpp"

#include "leaks/hprof_dump.hpp"
#include "observe/log_file.hpp"
#include "os/output.hpp"
#include "os/process_copy.hpp"
#include "runtime/heap_state.hpp"
#include "threads/attachments.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace tenure {
namespace detail {
namespace {

/// The pause lasts only until the process is copied. Returns 0 or an errno.
int dump_from_copy(HeapCore& core, int descriptor) {
    const pid_t process = getpid();
    const std::function<int()> write = [&] {
        return write_hprof(HeapGraph{core}, process, descriptor);
    };
    os::ProcessCopy copy;
    HeapGraph::stop_for(core, [&] { copy.start(descriptor, write); });
    return copy.wait();
}

/// The caller is suspended.
void dump_to_new_file(HeapCore& core, const std::filesystem::path& path) {
    // O_EXCL also refuses a link, even one that leads nowhere.
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int error = errno;
    if (descriptor >= 0) {
        try {
            error = dump_from_copy(core, descriptor);
        } catch (const std::bad_alloc&) {
            error = ENOMEM;
        }
        if (close(descriptor) != 0 && error == 0 && errno != EINTR) {
            error = errno;
        }
        if (error != 0) {
            unlink(path.c_str());
        }
    }
    if (error != 0) {
        throw std::system_error{error, std::generic_category(),
                                "tenure: cannot write the heap dump " + path.string()};
    }
}

std::filesystem::path out_of_memory_path(const Config& config) {
    std::filesystem::path given = expand_file_name(config.heap_dump_path);
    std::error_code ignored;
    if (!given.empty() && !is_directory(given, ignored)) {
        return given;
    }
    // A process may have several heaps, and in a container every run has the same id.
    std::filesystem::path path = given / os::text("tenure_pid%d.hprof", getpid());
    for (int number = 1; exists(symlink_status(path, ignored)); ++number) {
        path = given / os::text("tenure_pid%d.%d.hprof", getpid(), number);
    }
    return path;
}

void dump_or_warn(HeapCore& core) {
    try {
        const std::filesystem::path path = out_of_memory_path(core.config);
        dump_to_new_file(core, path);
        os::write_all(STDERR_FILENO, os::text("tenure: heap dump written to %s\n", path.c_str()));
    } catch (const std::system_error& error) {
        const std::string_view message = error.what();
        os::warn(message.substr(message.find(' ') + 1)); // it has "tenure:" already
    }
}

} // namespace

void dump_on_out_of_memory(HeapCore& core, std::once_flag& once) noexcept {
    if (!core.config.heap_dump_on_out_of_memory) {
        return;
    }
    // Other threads that run out wait here: their exception might end the process in mid-dump.
    const Suspension suspension;
    std::call_once(once, [&] {
        try {
            dump_or_warn(core);
        } catch (const std::bad_alloc&) {
            os::write_all(STDERR_FILENO, "tenure: warning: no memory for the heap dump\n");
        }
    });
}

} // namespace detail

void Heap::dump(const std::filesystem::path& path) {
    const detail::Suspension suspension;
    detail::dump_to_new_file(detail::HeapState::core_of(*this), path);
}

} // namespace tenure
