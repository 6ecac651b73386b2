#include "observe/runtime_directory.hpp"
#include "process/commands.hpp"
#include "process/counter_file.hpp"
#include "process/quantities.hpp"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <set>

namespace tenure::process {
namespace {

std::set<pid_t> processes_with_counter_files() {
    const auto place = detail::RuntimeDirectory::of_counters();
    std::set<pid_t> processes;
    if (!place.open_if_present()) {
        return processes;
    }
    for (const auto& entry : std::filesystem::directory_iterator{place.path}) {
        const std::string name = entry.path().filename();
        pid_t process = 0;
        std::from_chars(name.data(), name.data() + name.size(), process);
        if (process > 0 && std::to_string(process) == name) {
            processes.insert(process);
        }
    }
    return processes;
}

} // namespace

void list_processes() {
    const std::set<pid_t> processes = processes_with_counter_files();
    constexpr std::string_view row = "{:>7}  {:<9} {:>10} {:>10} {:>9}  {}\n";
    fmt::print(row, "PID", "COLLECTOR", "USED", "MAX", "UPTIME", "COMMAND");
    for (const pid_t process : processes) {
        try {
            const CounterFile file{process};
            const Counters counters = file.read();
            if (file.is_live()) {
                fmt::print(row, process, counters.text("tenure.collector"),
                           size_words(counters.amount("tenure.heap.used")),
                           size_words(counters.amount("tenure.heap.max")),
                           uptime_words(counters.uptime()), counters.text("sun.rt.javaCommand"));
            }
        } catch (const std::runtime_error&) {
            continue; // JVMs and leftovers share the directory; `tenure top` says what is wrong
        }
    }
}

} // namespace tenure::process
