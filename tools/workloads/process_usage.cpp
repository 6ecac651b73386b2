#include "workloads/process_usage.hpp"

#include <ctime>
#include <fstream>
#include <stdexcept>
#include <string>

namespace workloads {
namespace {

std::uint64_t status_bytes(const std::string& label) {
    std::ifstream status{"/proc/self/status"};
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(label)) {
            return std::stoull(line.substr(label.size())) * 1024;
        }
    }
    throw std::runtime_error{"cannot read " + label + " from /proc/self/status"};
}

} // namespace

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::uint64_t resident_bytes() { return status_bytes("VmRSS:"); }

// Not getrusage(), whose peak includes that of the program that started this one.
std::uint64_t peak_resident_bytes() { return status_bytes("VmHWM:"); }

} // namespace workloads
