#include "database.hpp"

#include "flags.hpp"
#include "text_files.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace tenure::check {
namespace {

namespace fs = std::filesystem;

struct Entry {
    fs::path directory;
    fs::path file;
    std::vector<std::string> command;
};

Entry entry_from(const nlohmann::json& object, const fs::path& folder) {
    Entry entry;
    entry.directory = fs::absolute(folder / object.at("directory").get<std::string>());
    entry.file = fs::weakly_canonical(entry.directory / object.at("file").get<std::string>());
    entry.command = object.contains("arguments")
                        ? object.at("arguments").get<std::vector<std::string>>()
                        : words_of(object.at("command").get<std::string>());
    return entry;
}

std::vector<Entry> read_entries(const fs::path& path) {
    if (!fs::exists(path)) {
        throw std::runtime_error{"there is no " + path.string() +
                                 ": configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and give "
                                 "the build folder to -p"};
    }
    const std::string malformed = path.string() + " is not a compilation database: ";
    const auto json = nlohmann::json::parse(read_text(path), nullptr, false);
    if (!json.is_array()) {
        throw std::runtime_error{malformed +
                                 (json.is_discarded() ? "it is not JSON" : "it is not a list")};
    }
    std::vector<Entry> entries;
    try {
        for (const nlohmann::json& object : json) {
            entries.push_back(entry_from(object, path.parent_path()));
        }
    } catch (const nlohmann::json::exception&) {
        throw std::runtime_error{malformed + "entry " + std::to_string(entries.size() + 1) +
                                 " needs a directory, a file, and a command or arguments"};
    }
    return entries;
}

bool is_cpp_source(const fs::path& file) {
    static const std::set<fs::path> extensions{".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"};
    return extensions.contains(file.extension()) &&
           !file.filename().string().starts_with("cmake_pch");
}

/// The sources that CMake's or Meson's unity file includes, or else the file itself.
std::vector<fs::path> sources_of(const fs::path& file) {
    std::vector<fs::path> sources;
    if (file.filename().string().find("unity") != std::string::npos && fs::exists(file)) {
        for (const std::string& name : includes_in(file)) {
            if (is_cpp_source(name)) {
                sources.push_back(fs::weakly_canonical(file.parent_path() / name));
            }
        }
    }
    return sources.empty() ? std::vector{file} : sources;
}

bool is_within(const fs::path& file, const fs::path& place) {
    const fs::path relative = file.lexically_relative(place);
    return !relative.empty() && *relative.begin() != "..";
}

} // namespace

std::vector<Job> jobs_for(const fs::path& build, const std::vector<fs::path>& wanted) {
    const fs::path path = fs::is_regular_file(build) ? build : build / "compile_commands.json";
    std::vector<fs::path> places;
    for (const fs::path& place : wanted) {
        places.push_back(fs::weakly_canonical(fs::absolute(place)));
    }
    std::set<fs::path> matched;
    const auto is_wanted = [&](const fs::path& file) {
        bool found = places.empty();
        for (const fs::path& place : places) {
            if (is_within(file, place)) {
                matched.insert(place);
                found = true;
            }
        }
        return found;
    };

    std::vector<Job> jobs;
    for (const Entry& entry : read_entries(path)) {
        if (!is_cpp_source(entry.file)) {
            continue;
        }
        std::vector<fs::path> files = sources_of(entry.file);
        // A whole batch is checked as it is built, which parses its headers once.
        if (std::erase_if(files, std::not_fn(is_wanted)) == 0 || is_wanted(entry.file)) {
            files = {entry.file};
        }
        for (const fs::path& file : files) {
            Job job{entry.directory, file, flags_for_clang(entry.command, entry.directory)};
            if (std::find(jobs.begin(), jobs.end(), job) == jobs.end()) {
                jobs.push_back(std::move(job));
            }
        }
    }
    for (const fs::path& place : places) {
        if (!matched.contains(place)) {
            throw std::runtime_error{
                fs::exists(place) ? path.string() + " has no C++ command for " + place.string() +
                                        " (a header is checked with the sources that include it)"
                                  : "there is no " + place.string()};
        }
    }
    if (jobs.empty()) {
        throw std::runtime_error{path.string() + " has no C++ commands"};
    }
    return jobs;
}

} // namespace tenure::check
