#include "support/process.hpp"

#include <cerrno>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <sys/mman.h>
#include <sys/resource.h>
#include <system_error>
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

std::size_t thread_count() { return status_number("Threads:"); }

long waits_of_other_threads() {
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
