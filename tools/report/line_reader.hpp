#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tenure::report {

/// How a message names the file, safe to print.
std::string name_of_file(std::string_view path);

/// The lines of a file, in bounded memory. Throws if the file cannot be read, or is not text.
class LineReader {
public:
    /// The path "-" is standard input.
    explicit LineReader(const std::string& path);

    /// Valid until the next call. A very long line loses its start, since a log's message can
    /// only be at its end.
    std::optional<std::string_view> next();

    /// Of the line that next() returned last, from 1.
    std::uint64_t line_number() const { return line_number_; }

private:
    bool refill();
    void check_encoding();
    std::string_view without_styling(std::string_view line);

    struct Closer {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::string name_;
    std::unique_ptr<std::FILE, Closer> file_;
    std::string buffer_;
    std::string_view unread_;
    std::string cleaned_;
    std::uint64_t line_number_ = 0;
    bool after_return_ = false; ///< the last line ended with a carriage return
};

} // namespace tenure::report
