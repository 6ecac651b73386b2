#include "runtime/heap_dump.hpp"

#include "leaks/hprof_dump.hpp"
#include "observe/log_file.hpp"
#include "os/new_files.hpp"
#include "os/output.hpp"
#include "os/process_copy.hpp"
#include "runtime/heap_state.hpp"
#include "threads/attachments.hpp"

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
    const int error = os::write_new_file(
        path.c_str(), 0600, [&](int descriptor) { return dump_from_copy(core, descriptor); });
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

} // namespace

void dump_on_out_of_memory(HeapCore& core, std::once_flag& once) noexcept {
    if (!core.config.heap_dump_on_out_of_memory) {
        return;
    }
    // Other threads that run out wait here: their exception might end the process in mid-dump.
    const Suspension suspension;
    const auto dump = [&] {
        const std::filesystem::path path = out_of_memory_path(core.config);
        dump_to_new_file(core, path);
        return path.string();
    };
    std::call_once(once, [&] { os::write_or_warn("heap dump", dump); });
}

} // namespace detail

void Heap::dump(const std::filesystem::path& path) {
    const detail::Suspension suspension;
    detail::dump_to_new_file(detail::HeapState::core_of(*this), path);
}

} // namespace tenure
