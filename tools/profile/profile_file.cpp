#include "profile/profile_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <memory>

namespace tenure::profile {
namespace {

constexpr std::size_t most_megabytes = 256;

/// zlib reads a file that is not compressed as it is.
using ZlibFile = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

/// Of the first sample type: its tag, its length, and the tag of its name. The first is also a
/// newline, but the last is a backspace, which no log has there.
constexpr unsigned signature_bytes = 3;
bool has_signature(std::string_view bytes) {
    return bytes.size() >= signature_bytes && bytes[0] == '\x0A' && bytes[2] == '\x08';
}

/// Returns false at the file's end.
bool append_from(const ZlibFile& file, unsigned most, std::string& bytes) {
    const std::size_t start = bytes.size();
    bytes.resize(start + most);
    const int added = gzread(file.get(), &bytes[start], most);
    bytes.resize(start + static_cast<std::size_t>(std::max(added, 0)));
    return added > 0;
}

[[noreturn]] void fail_to_read() {
    throw std::runtime_error{fmt::format("cannot be read: {}", std::strerror(errno))};
}

} // namespace

bool is_profile(const std::string& path) {
    std::error_code absent;
    if (path == "-" || !std::filesystem::is_regular_file(path, absent)) {
        return false;
    }
    const ZlibFile file{gzopen(path.c_str(), "rb"), gzclose};
    std::string start;
    return file && append_from(file, signature_bytes, start) && has_signature(start);
}

std::string read_profile_bytes(const std::string& path) {
    const ZlibFile file{gzopen(path.c_str(), "rb"), gzclose};
    if (!file) {
        fail_to_read();
    }
    std::string bytes;
    while (append_from(file, 1 << 20, bytes)) {
        if (!has_signature(bytes)) {
            break;
        }
        if (bytes.size() > most_megabytes << 20) {
            throw std::runtime_error{
                fmt::format("is too large: the limit is {} MB, uncompressed", most_megabytes)};
        }
    }
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) {
        fail_to_read();
    }
    if (status != Z_OK) {
        throw std::runtime_error{"is damaged or cut short: gzip's data is not whole"};
    }
    if (!has_signature(bytes)) {
        throw std::runtime_error{"is not a profile in pprof's format"};
    }
    return bytes;
}

} // namespace tenure::profile
