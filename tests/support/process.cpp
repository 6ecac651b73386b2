#include "support/process.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/mman.h>
#include <sys/resource.h>
#include <system_error>
#include <thread>
#include <unistd.h>

namespace tenure::test {
namespace {

std::size_t status_number(const std::string& label) {
    std::ifstream status{"/proc/self/status"};
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(label)) {
            return std::stoul(line.substr(label.size()));
        }
    }
    throw std::runtime_error{"/proc/self/status has no " + label};
}

bool is_runnable(const std::filesystem::path& task) {
    std::string line;
    std::getline(std::ifstream{task / "stat"}, line);
    return line.find(") R ") != std::string::npos;
}

} // namespace

bool is_resident(const void* address) {
    const auto page_bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(address) / page_bytes * page_bytes;
    unsigned char state = 0;
    if (mincore(reinterpret_cast<void*>(page), 1, &state) != 0) {
        throw std::system_error{errno, std::generic_category(), "mincore"};
    }
    return (state & 1) != 0;
}

std::size_t resident_bytes() { return status_number("VmRSS:") * 1024; }

std::size_t peak_resident_bytes() { return status_number("VmHWM:") * 1024; }

void reset_peak() { std::ofstream{"/proc/self/clear_refs"} << "5"; }

std::size_t address_space_bytes() { return status_number("VmSize:") * 1024; }

std::size_t mapping_count() {
    std::ifstream maps{"/proc/self/maps"};
    return static_cast<std::size_t>(std::count(std::istreambuf_iterator<char>{maps}, {}, '\n'));
}

std::size_t descriptor_count() {
    return static_cast<std::size_t>(
        std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {}));
}

std::size_t thread_count() { return status_number("Threads:"); }

void let_other_threads_fall_asleep() {
    for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
        while (task.path().filename() != std::to_string(gettid()) && is_runnable(task)) {
            std::this_thread::sleep_for(std::chrono::microseconds{100});
        }
    }
}

void wait_until_asleep(int thread) {
    const std::filesystem::path task = "/proc/self/task/" + std::to_string(thread);
    while (is_runnable(task)) {
        std::this_thread::sleep_for(std::chrono::microseconds{100});
    }
}

long waits_of_other_threads() {
    let_other_threads_fall_asleep();
    rusage all{};
    rusage own{};
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    return all.ru_nvcsw - own.ru_nvcsw;
}

std::string mapping_flags(const void* address) {
    const auto wanted = reinterpret_cast<std::uintptr_t>(address);
    std::ifstream smaps{"/proc/self/smaps"};
    bool inside = false;
    for (std::string line; std::getline(smaps, line);) {
        std::uintptr_t start = 0;
        std::uintptr_t end = 0;
        char dash = 0;
        if (std::istringstream in{line}; in >> std::hex >> start >> dash >> end && dash == '-') {
            inside = start <= wanted && wanted < end;
        } else if (inside && line.starts_with("VmFlags:")) {
            return line;
        }
    }
    throw std::runtime_error{"/proc/self/smaps has no mapping for the address"};
}

} // namespace tenure::test
