#include "profile/names.hpp"

#include "report/page.hpp"

#include <algorithm>

namespace tenure::profile {
namespace {

constexpr std::string_view ellipsis = "...";

/// The length of the operator's name that `rest` starts with, if its angles are no brackets.
std::size_t angled_operator_length(std::string_view rest) {
    constexpr std::string_view keyword = "operator";
    if (!rest.starts_with(keyword)) {
        return 0;
    }
    return std::min(rest.find_first_not_of("<=>-", keyword.size()), rest.size());
}

/// With an ellipsis for whatever is inside more than `most_depth` brackets.
std::string without_deep_parts(std::string_view name, int most_depth) {
    std::string kept;
    for (int depth = 0; !name.empty();) {
        const std::string_view token =
            name.substr(0, std::max<std::size_t>(angled_operator_length(name), 1));
        name.remove_prefix(token.size());
        depth -= (token == ">" || token == ")") && depth > 0 ? 1 : 0;
        if (depth <= most_depth) {
            kept += token;
        } else if (!kept.ends_with(ellipsis)) {
            kept += ellipsis;
        }
        depth += token == "<" || token == "(" ? 1 : 0;
    }
    return kept;
}

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

} // namespace

NameId Names::id_of(std::string_view name) {
    if (const auto found = ids_.find(name); found != ids_.end()) {
        return found->second;
    }
    const auto id = static_cast<NameId>(names_.size());
    ids_.emplace(names_.emplace_back(name), id);
    return id;
}

std::string abridged(std::string_view name, std::size_t width) {
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    std::string text{name};
    for (std::size_t at = 0; (at = text.find(unnamed, at)) != std::string::npos;) {
        text.erase(at, unnamed.size());
    }
    for (int depth = 2; depth >= 0 && text.size() > width; --depth) {
        text = without_deep_parts(text, depth);
    }
    if (text.size() > width) {
        const auto tail = text.end() - static_cast<std::ptrdiff_t>(width - ellipsis.size());
        text.replace(text.begin(), std::find_if_not(tail, text.end(), continues_a_character),
                     ellipsis);
    }
    return report::printable(text);
}

} // namespace tenure::profile
