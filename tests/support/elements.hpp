#pragma once

#include "support/objects.hpp"

#include <memory>
#include <string>

// Elements of each kind that stand for a number, so that a container of them can be compared with a
// standard one of numbers. A value-initialised element stands for 0.

namespace tenure::test {

struct LabelledNode {
    long label = 0;
    Ref<Node> node{};
    using Fields = tenure::Fields<LabelledNode, &LabelledNode::node>;
};

/// Texts are in the order of their numbers. Some fit inside a std::string and some do not, and many
/// start with the same eight bytes.
inline std::string text_for(long number) {
    constexpr long same_width = 1'000'000'000;
    return std::to_string(same_width + number) + (number % 3 == 0 ? " and a tail" : "");
}

template <class T>
T element_for(long number) {
    if constexpr (std::is_same_v<T, long>) {
        return number;
    } else if constexpr (std::is_same_v<T, LabelledNode>) {
        return {-number, make<Node>(number)};
    } else if constexpr (std::is_same_v<T, std::string>) {
        return text_for(number);
    } else if constexpr (std::is_same_v<T, Ref<String>>) {
        return make_string(text_for(number));
    } else if constexpr (std::is_same_v<T, std::unique_ptr<long>>) {
        return std::make_unique<long>(number);
    } else {
        return make<Node>(number);
    }
}

inline long number_in(long element) { return element; }
inline long number_in(const Ref<Node>& element) { return element == nullptr ? 0 : element->value; }
inline long number_in(const std::unique_ptr<long>& element) { return element ? *element : 0; }

inline long number_in(const LabelledNode& element) {
    return element.label == -number_in(element.node) ? -element.label : -1;
}

inline long number_in(const std::string& element) {
    return element.empty() ? 0 : std::stol(element.substr(1, 9));
}

inline long number_in(const Ref<String>& element) {
    return number_in(std::string{element->view()});
}

} // namespace tenure::test
