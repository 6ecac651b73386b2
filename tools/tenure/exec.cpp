#include "commands.hpp"
#include "own_folders.hpp"

#include <CLI/Error.hpp>
#include <fmt/format.h>

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace tenure::cli {
namespace {

constexpr const char* drop_in_name = "libgc.so.1";

std::filesystem::path drop_in_folder() {
    const auto [installed, built] = own_folders();
    for (const std::filesystem::path& folder : {installed, built}) {
        const std::filesystem::path library = folder / drop_in_name;
        // The loader would pass over a file that it cannot read, and take the system's in silence.
        if (access(library.c_str(), R_OK) == 0) {
            return folder;
        }
        if (errno != ENOENT && errno != ENOTDIR) {
            const char* const reason = std::strerror(errno);
            throw CannotExec{cannot_run,
                             fmt::format("cannot read {}: {}", library.c_str(), reason)};
        }
    }
    throw CannotExec{not_found,
                     fmt::format("cannot find {} in {}{}", drop_in_name, installed.c_str(),
                                 built == installed ? "" : " or " + built.string())};
}

/// The loader splits the path at some of these and replaces the others, and nothing escapes them.
void check_fits_library_path(const std::string& folder) {
    for (const char* const special :
         {":", ";", "$ORIGIN", "${ORIGIN}", "$LIB", "${LIB}", "$PLATFORM", "${PLATFORM}"}) {
        if (folder.find(special) != std::string::npos) {
            throw CannotExec{cannot_run,
                             fmt::format("LD_LIBRARY_PATH cannot hold {}, because of its "
                                         "'{}': move Tenure to another folder",
                                         folder, special)};
        }
    }
}

void check_heap_flag(const std::string& flag) {
    if (!flag.starts_with("-X") && flag != "-verbose:gc") {
        throw CLI::ValidationError{fmt::format("unexpected '{}'", flag)};
    }
    if (flag.find_first_of(" \t\n\v\f\r") != std::string::npos) {
        throw CLI::ValidationError{
            fmt::format("TENURE_OPTIONS cannot hold '{}': white space separates flags", flag)};
    }
}

std::string_view value_of(const char* variable) {
    const char* const value = std::getenv(variable);
    return value != nullptr ? value : "";
}

/// No separator is left over, since an empty entry of a path means the current folder.
void set_joined(const char* variable, std::string_view first, char separator,
                std::string_view second) {
    std::string value{first};
    if (!first.empty() && !second.empty()) {
        value += separator;
    }
    value += second;
    if (setenv(variable, value.c_str(), 1) != 0) {
        throw std::system_error{errno, std::generic_category(), variable};
    }
}

} // namespace

int count_own_arguments(int argc, char** argv) {
    if (argc < 2 || std::string_view{argv[1]} != "exec") {
        return argc;
    }
    int count = 2;
    while (count < argc && argv[count][0] == '-' && std::string_view{argv[count]} != "--") {
        ++count;
    }
    return count;
}

void exec(const std::vector<std::string>& heap_flags, char** command) {
    if (*command != nullptr && std::string_view{*command} == "--") {
        ++command;
    }
    for (const std::string& flag : heap_flags) {
        check_heap_flag(flag);
        set_joined("TENURE_OPTIONS", value_of("TENURE_OPTIONS"), ' ', flag);
    }
    if (*command == nullptr) {
        throw CLI::ValidationError{"no program given"};
    }
    const std::string folder = drop_in_folder();
    check_fits_library_path(folder);
    set_joined("LD_LIBRARY_PATH", folder, ':', value_of("LD_LIBRARY_PATH"));

    execvp(*command, command);
    const int error = errno;
    throw CannotExec{error == ENOENT ? not_found : cannot_run,
                     fmt::format("cannot run '{}': {}", *command, std::strerror(error))};
}

} // namespace tenure::cli
