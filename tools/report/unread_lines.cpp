#include "report/unread_lines.hpp"

#include "report/fields.hpp"
#include "report/line_reader.hpp"
#include "report/page.hpp"

#include <fmt/format.h>

namespace tenure::report {

Excerpt::Excerpt(const Line& line) : file{line.file}, number{line.number} {
    constexpr std::size_t longest = 200;
    text = trimmed(line.text).substr(0, longest);
}

void UnreadLines::add(const Excerpt& line) {
    if (count_ > 0 && line.file == last_.file && line.number == last_.number) {
        return;
    }
    if (count_++ == 0) {
        first_ = fmt::format("line {} of {}: {}", line.number, name_of_file(line.file),
                             printable(line.text));
    }
    last_ = line;
}

std::string UnreadLines::description() const {
    return count_ == 1
               ? "1 line looks like a collection but was not understood. It is " + first_
               : fmt::format("{} lines look like collections but were not understood. The first "
                             "is {}",
                             count_, first_);
}

} // namespace tenure::report
