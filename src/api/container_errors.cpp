#include "os/fatal.hpp"

#include <tenure/detail/elements.hpp>
#include <tenure/detail/key_forms.hpp>
#include <tenure/detail/tree_iterator.hpp>
#include <tenure/join.hpp>

#include <stdexcept>
#include <string>

namespace tenure::detail {

void throw_bad_index(const char* container, std::size_t index, std::size_t size) {
    throw std::out_of_range{"tenure: index " + std::to_string(index) + " is out of range for " +
                            container + " of size " + std::to_string(size)};
}

void throw_null_key() { throw std::invalid_argument{"tenure: a map's String key cannot be null"}; }

void throw_null_text() { throw std::invalid_argument{"tenure: a text to join cannot be null"}; }

void throw_missing_key() { throw std::out_of_range{"tenure: the map has no such key"}; }

void throw_missing_key(std::string_view key) {
    constexpr std::size_t longest_shown = 80;
    const StackPin pin{key.data()};
    std::string message = "tenure: the map has no key \"";
    message += key.substr(0, longest_shown);
    message += key.size() > longest_shown ? "...\"" : "\"";
    throw std::out_of_range{message};
}

void throw_missing_number(const char* sign, std::uint64_t magnitude) {
    throw std::out_of_range{std::string{"tenure: the map has no key "} + sign +
                            std::to_string(magnitude)};
}

void refuse_stale_iterator() noexcept {
    fatal("an iterator of a Map or Set was used at the end, or after a key was added or erased, "
          "which moves other entries. Write 'it = map.erase(it)' for 'map.erase(it++)', and find "
          "the key again after an insertion");
}

void throw_out_of_range(std::size_t index, std::size_t size) {
    throw std::out_of_range{"tenure: index " + std::to_string(index) +
                            " is out of range for an array of size " + std::to_string(size)};
}

} // namespace tenure::detail
