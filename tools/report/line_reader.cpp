#include "report/line_reader.hpp"

#include "report/fields.hpp"
#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>

namespace tenure::report {
namespace {

constexpr std::size_t longest_line = 16 << 10;
constexpr std::size_t buffer_bytes = 256 << 10;

struct Compression {
    std::string_view first_bytes;
    std::string_view name;
    std::string_view unpacker;
};

constexpr std::array<Compression, 7> compressions{{
    {"\x1F\x8B", "gzip", "zcat"},
    {"BZh", "bzip2", "bzcat"},
    {"\xFD\x37zXZ", "xz", "xzcat"},
    {"\x28\xB5\x2F\xFD", "zstd", "zstdcat"},
    {"\x04\x22\x4D\x18", "lz4", "lz4cat"},
    {"PK\x03\x04", "zip", "unzip -p"},
    {"7z\xBC\xAF", "7-Zip", "7z e -so"},
}};

} // namespace

std::string name_of_file(std::string_view path) {
    return path == "-" ? "standard input" : printable(path);
}

LineReader::LineReader(const std::string& path)
    : name_{name_of_file(path)}, buffer_(buffer_bytes, '\0') {
    file_.reset(path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
    if (!file_) {
        throw std::system_error{errno, std::generic_category(), "cannot read " + name_};
    }
    refill();
    check_encoding();
}

void LineReader::check_encoding() {
    take(unread_, "\xEF\xBB\xBF");
    for (const auto& [first_bytes, name, unpacker] : compressions) {
        if (unread_.starts_with(first_bytes)) {
            throw std::runtime_error{
                fmt::format("{} is compressed with {}: pipe it from '{}' to 'tenure report -'",
                            name_, name, unpacker)};
        }
    }
    const bool wide_ascii = unread_.size() >= 4 && (unread_[0] == 0) != (unread_[1] == 0) &&
                            (unread_[2] == 0) != (unread_[3] == 0);
    if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF") || wide_ascii) {
        throw std::runtime_error{name_ + " is in UTF-16: convert it with 'iconv -f UTF-16 -t "
                                         "UTF-8', or save it as UTF-8"};
    }
}

bool LineReader::refill() {
    unread_.remove_prefix(unread_.size() - std::min(unread_.size(), longest_line));
    const std::size_t kept = unread_.size();
    if (kept > 0) {
        std::memmove(buffer_.data(), unread_.data(), kept);
    }
    const std::size_t added = std::fread(&buffer_[kept], 1, buffer_.size() - kept, file_.get());
    if (std::ferror(file_.get()) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot read " + name_};
    }
    unread_ = {buffer_.data(), kept + added};
    return added > 0;
}

std::optional<std::string_view> LineReader::next() {
    if (after_return_ && (!unread_.empty() || refill())) {
        take(unread_, "\n");
    }
    const auto line_length = [this]() -> std::size_t {
        return std::ranges::find_if(unread_, [](char c) { return c == '\n' || c == '\r'; }) -
               unread_.begin();
    };
    std::size_t length = line_length();
    for (bool more = true; more && length == unread_.size(); length = line_length()) {
        more = refill();
    }
    if (unread_.empty()) {
        return {};
    }
    const std::string_view line = unread_.substr(0, length);
    ++line_number_;
    after_return_ = unread_.substr(length).starts_with('\r');
    unread_.remove_prefix(std::min(length + 1, unread_.size()));
    return without_styling(line.substr(length - std::min(length, longest_line)));
}

/// A log that was copied from a terminal has colour codes, and from a web page no-break spaces.
std::string_view LineReader::without_styling(std::string_view line) {
    constexpr std::string_view colour_start = "\x1B[";
    constexpr std::string_view no_break_space = "\xC2\xA0";
    if (!contains(line, colour_start) && !contains(line, no_break_space)) {
        return line;
    }
    cleaned_.clear();
    while (!line.empty()) {
        std::string_view rest = line;
        if (take(rest, colour_start)) {
            rest.remove_prefix(std::min(rest.find_first_not_of("0123456789;"), rest.size()));
            if (take(rest, "m")) {
                line = rest;
                continue;
            }
        }
        if (take(line, no_break_space)) {
            cleaned_ += ' ';
        } else {
            cleaned_ += line.front();
            line.remove_prefix(1);
        }
    }
    return cleaned_;
}

} // namespace tenure::report
