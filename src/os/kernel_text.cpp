#include "os/kernel_text.hpp"

#include "os/owned_descriptor.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fcntl.h>
#include <unistd.h>

namespace tenure::detail::os {

std::string read_kernel_file(const std::string& path) {
    const OwnedDescriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    std::string text;
    std::array<char, 4096> buffer{};
    ssize_t length = 0;
    while ((length = read(file.get(), buffer.data(), buffer.size())) != 0) {
        if (length > 0) {
            text.append(buffer.data(), static_cast<std::size_t>(length));
        } else if (errno != EINTR) {
            return {};
        }
    }
    return text;
}

std::vector<std::string_view> split_at(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; end != std::string_view::npos;) {
        end = text.find(separator);
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end == std::string_view::npos ? 0 : end + 1);
    }
    return parts;
}

std::optional<std::size_t> positive_number(std::string_view text, std::size_t column) {
    const std::vector<std::string_view> words = split_at(text.substr(0, text.find('\n')), ' ');
    const std::string_view word = column < words.size() ? words[column] : "";
    std::size_t number = 0;
    const char* const word_end = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data(), word_end, number);
    if (error != std::errc{} || end != word_end || number == 0) {
        return std::nullopt;
    }
    return number;
}

std::optional<std::size_t> labelled_number(std::string_view text, std::string_view label) {
    const std::size_t gap = text.find(' ', text.find(label));
    return positive_number(text.substr(std::min(text.find_first_not_of(' ', gap), text.size())));
}

} // namespace tenure::detail::os
