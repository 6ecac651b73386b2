#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tenure::report {

struct Line {
    std::string_view text;
    std::string_view file; ///< outlives the reading of the whole log
    std::uint64_t number = 0;
};

/// A line's start and its place, which can be kept while later lines are read.
struct Excerpt {
    Excerpt() = default;
    explicit Excerpt(const Line& line);

    std::string text;
    std::string_view file;
    std::uint64_t number = 0;
};

/// The lines that look like a collection but gave no event. A report must own up to them, since
/// any one may be the log's worst pause.
class UnreadLines {
public:
    /// A line with several faults counts once.
    void add(const Excerpt& line);

    std::uint64_t count() const { return count_; }

    /// A sentence that says how many there are and quotes the first, safe to print.
    std::string description() const;

private:
    std::uint64_t count_ = 0;
    std::string first_;
    Excerpt last_;
};

} // namespace tenure::report
