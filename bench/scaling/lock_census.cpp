#include "lock_census.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <link.h>
#include <map>
#include <set>
#include <stdexcept>
#include <unistd.h>

namespace scaling {
namespace {

std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9E37'79B9'7F4A'7C15;
    return hash ^ hash >> 29;
}

std::uintptr_t load_address() {
    std::uintptr_t address = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* program, std::size_t, void* result) {
            *static_cast<std::uintptr_t*>(result) = program->dlpi_addr;
            return 1;
        },
        &address);
    return address;
}

/// Without its namespaces, template arguments and parameters.
std::string short_name(std::string name) {
    for (const std::string_view noise : {"tenure::detail::", "(anonymous namespace)::"}) {
        for (std::size_t at = name.find(noise); at != name.npos; at = name.find(noise)) {
            name.erase(at, noise.size());
        }
    }
    name = name.substr(0, name.find_first_of("(<\n"));
    return name.substr(name.rfind(' ') + 1);
}

/// The innermost function at `site` that is not itself part of a lock.
std::string name_of(const CallSite& site) {
    std::string command = fmt::format("addr2line -C -f -e /proc/{}/exe", getpid());
    for (const void* const address : site) {
        if (address != nullptr) {
            // The byte before a return address is in the call.
            const auto call = reinterpret_cast<std::uintptr_t>(address) - 1;
            command += fmt::format(" {:x}", call - load_address());
        }
    }
    std::FILE* const output = popen(command.c_str(), "r");
    std::vector<std::string> lines;
    for (std::array<char, 8192> line{};
         output != nullptr && std::fgets(line.data(), line.size(), output) != nullptr;) {
        lines.emplace_back(line.data());
    }
    if (output == nullptr || pclose(output) != 0 || lines.empty()) {
        throw std::runtime_error{"cannot name the locks: install binutils, for addr2line"};
    }
    // Each function's line is followed by its file's.
    for (std::size_t line = 0; line < lines.size(); line += 2) {
        std::string name = short_name(lines[line]);
        if (!name.starts_with("std::") && !name.starts_with("__") && !name.ends_with("lock")) {
            return name;
        }
    }
    return short_name(lines[0]);
}

} // namespace

void LockCensus::count(const void* lock, const CallSite& site, int thread, bool by_collector) {
    if (!counting_ || used_ > entries_.size() / 2) {
        return;
    }
    const std::uint64_t key = mixed(mixed(mixed(0, reinterpret_cast<std::uintptr_t>(lock)), thread),
                                    reinterpret_cast<std::uintptr_t>(site[0]));
    for (std::uint64_t index = key;; ++index) {
        Entry& entry = entries_[index % entries_.size()];
        std::uint64_t found = entry.key;
        if (found == 0 && entry.key.compare_exchange_strong(found, key | 1)) {
            entry.lock = lock;
            entry.site = site;
            entry.thread = thread;
            ++used_;
        } else if (found != (key | 1)) {
            continue;
        }
        ++(by_collector ? entry.by_collector : entry.by_program);
        return;
    }
}

std::vector<SharedLock> LockCensus::shared_locks() const {
    if (used_ > entries_.size() / 2) {
        throw std::runtime_error{"there were too many locks to count: use fewer --threads"};
    }
    struct Uses {
        std::set<int> threads;
        std::map<CallSite, std::uint64_t> by_site;
        std::uint64_t by_program = 0;
        std::uint64_t by_collector = 0;
    };
    std::map<const void*, Uses> by_lock;
    for (const Entry& entry : entries_) {
        if (entry.key != 0) {
            Uses& uses = by_lock[entry.lock];
            uses.threads.insert(entry.thread);
            uses.by_site[entry.site] += entry.by_program + entry.by_collector;
            uses.by_program += entry.by_program;
            uses.by_collector += entry.by_collector;
        }
    }

    std::map<CallSite, std::string> names;
    std::vector<SharedLock> shared;
    for (const auto& [lock, uses] : by_lock) {
        if (uses.threads.size() < 2) {
            continue;
        }
        const CallSite& site =
            std::ranges::max_element(uses.by_site, {}, [](auto& use) { return use.second; })->first;
        if (!names.contains(site)) {
            names[site] = name_of(site);
        }
        auto row = std::ranges::find(shared, names[site], &SharedLock::name);
        if (row == shared.end()) {
            row = shared.insert(row, {.name = names[site]});
        }
        ++row->instances;
        row->by_program += uses.by_program;
        row->by_collector += uses.by_collector;
    }
    std::ranges::sort(shared, std::greater{},
                      [](const SharedLock& row) { return row.by_program + row.by_collector; });
    return shared;
}

} // namespace scaling
