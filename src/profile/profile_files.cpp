#include "profile/profile_files.hpp"

#include "os/new_files.hpp"
#include "os/output.hpp"
#include "os/owned_descriptor.hpp"
#include "os/random.hpp"

#include <tenure/errors.hpp>

#include <fcntl.h>
#include <sys/stat.h>

namespace tenure::detail {
namespace {

/// Returns 0 if there is nothing to lose at `path`, or else an errno.
int check_replaceable(const std::filesystem::path& path) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) {
        return errno == ENOENT ? 0 : errno;
    }
    if (!S_ISREG(status.st_mode)) {
        return S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
    }
    const std::string signature = pprof_signature();
    std::string start(signature.size(), '\0');
    const os::OwnedDescriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!file || read(file.get(), start.data(), start.size()) < 0) {
        return errno;
    }
    return status.st_size == 0 || start == signature ? 0 : EEXIST;
}

/// Returns 0 or an errno.
int replace_file(const std::filesystem::path& path, std::string_view content) {
    const std::string draft = os::text("%s.%08x", path.c_str(), //
                                       static_cast<std::uint32_t>(os::random_word()));
    int error = os::write_new_file(
        draft.c_str(), 0666, [&](int descriptor) { return os::write_all(descriptor, content); });
    if (error == 0 && rename(draft.c_str(), path.c_str()) != 0) {
        error = errno;
        unlink(draft.c_str());
    }
    return error;
}

std::system_error profile_refusal(const std::filesystem::path& path, int error) {
    return {error, std::generic_category(),
            "tenure: cannot write the heap profile " + path.string() +
                (error == EEXIST ? ", which is some other file" : "")};
}

} // namespace

void write_profile_file(const std::filesystem::path& path, const AllocationProfile& profile) {
    int error = path.empty() ? ENOENT : check_replaceable(path);
    if (error == 0) {
        error = replace_file(path, encode_as_pprof(profile));
    }
    if (error != 0) {
        throw profile_refusal(path, error);
    }
}

// The program may change its directory. And finding a fault only at its end would waste the run.
ProfileOutput::ProfileOutput(const std::filesystem::path& path)
    : path_{absolute(path)}, first_process_{getpid()} {
    int error = check_replaceable(path_);
    if (error == 0 && access(path_.parent_path().c_str(), W_OK) != 0) {
        error = errno;
    }
    if (error != 0) {
        throw OptionError{profile_refusal(path, error).what()};
    }
}

std::string ProfileOutput::current_path() const {
    const std::string child = getpid() == first_process_ ? "" : os::text(".%d", getpid());
    return path_.string() + child + (has_run_out_ ? ".later" : "");
}

std::string ProfileOutput::write_on_command(const AllocationProfile& profile,
                                            std::string_view path) {
    const std::lock_guard guard{lock};
    const std::string chosen = path.empty() ? current_path() : std::string{path};
    write_profile_file(chosen, profile);
    return "Heap profile written to " + chosen + '\n';
}

void ProfileOutput::write_or_warn(const Source& source, bool is_announced) const noexcept {
    os::write_or_warn("heap profile", [&] {
        const std::string path = current_path();
        write_profile_file(path, source());
        return is_announced ? path : "";
    });
}

void ProfileOutput::write_on_out_of_memory(Shortage shortage, const Source& source) noexcept {
    const std::lock_guard guard{lock};
    bool& has_happened = shortage == Shortage::full_heap ? has_run_out_ : has_had_huge_request_;
    if (!has_happened && !has_ended_) {
        write_or_warn(source, true);
        has_happened = true;
    }
}

void ProfileOutput::write_at_end(const Source& source) noexcept {
    const std::lock_guard guard{lock};
    if (!std::exchange(has_ended_, true)) {
        write_or_warn(source, has_run_out_);
    }
}

} // namespace tenure::detail
