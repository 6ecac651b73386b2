#pragma once

#include "paired_rounds.hpp"

#include <tenure/tenure.hpp>

#include <random>
#include <string>

// The work and the keys of the benchmarks of maps and sets.

namespace bench {

/// Fills a map or a set with the first `entries` of `keys`, and walks over it. Of the keys beyond
/// those, it looks up each one, and as many that are there. Then it erases that many.
template <class Container, class Keys>
void exercise(Container& container, const Keys& keys, std::size_t entries) {
    constexpr bool is_map = requires { typename Container::mapped_type; };
    const std::size_t absent = keys.size() - entries;
    for (std::size_t i = 0; i < entries; ++i) {
        if constexpr (is_map) {
            container[keys[i]] = i;
        } else {
            container.insert(keys[i]);
        }
    }
    std::size_t sum = 0;
    const auto read = [&](const auto& entry) {
        if constexpr (is_map) {
            sum += entry.second;
        } else {
            use(&entry);
        }
    };
    for (std::size_t i = entries - absent; i < keys.size(); ++i) {
        if (const auto found = container.find(keys[i]); found != container.end()) {
            read(*found);
        }
    }
    for (const auto& entry : container) {
        read(entry);
    }
    for (std::size_t i = 0; i < absent; ++i) {
        sum += container.erase(keys[i]);
    }
    use(sum);
}

/// From 9 to 24 bytes after `prefix`: without one, about half fit inside a std::string.
inline std::vector<std::string> random_texts(std::size_t count, std::string_view prefix = {}) {
    std::mt19937_64 random;
    std::vector<std::string> texts;
    while (texts.size() < count) {
        const std::string digits = fmt::format("{:016x}{:08x}", random(), texts.size());
        texts.push_back(std::string{prefix} + digits.substr(0, 9 + random() % 16));
    }
    return texts;
}

inline tenure::Vector<tenure::Ref<tenure::String>>
as_strings(const std::vector<std::string>& texts) {
    tenure::Vector<tenure::Ref<tenure::String>> strings;
    for (const std::string& text : texts) {
        strings.push_back(tenure::make_string(text));
    }
    return strings;
}

} // namespace bench
