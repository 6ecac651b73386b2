#pragma once

#include <tenure/detail/elements.hpp>
#include <tenure/detail/ordering.hpp>

#include <iterator>

namespace tenure {
namespace detail {

/// The members that Vector and Deque share, in terms of those of `Self`. It has two private ones
/// for this: make_room(extra), which prepares for that many more elements, and `described`.
template <class Self, class T, class Iterator, class ConstIterator>
class SequenceMembers {
public:
    using value_type = T;
    using reference = T&;
    using const_reference = const T&;
    using pointer = T*;
    using const_pointer = const T*;
    using reverse_iterator = std::reverse_iterator<Iterator>;
    using const_reverse_iterator = std::reverse_iterator<ConstIterator>;

    void assign(std::size_t count, const T& value) { self() = Self(count, value); }
    void assign(std::initializer_list<T> elements) { self() = Self(elements); }

    template <std::input_iterator Source>
    void assign(Source first, Source last) {
        self() = Self(first, last);
    }

    /// Throws std::out_of_range.
    T& at(std::size_t index) { return self()[checked(index)]; }
    [[nodiscard]] const T& at(std::size_t index) const { return self()[checked(index)]; }

    [[nodiscard]] ConstIterator cbegin() const noexcept { return self().begin(); }
    [[nodiscard]] ConstIterator cend() const noexcept { return self().end(); }
    reverse_iterator rbegin() noexcept { return reverse_iterator{self().end()}; }
    reverse_iterator rend() noexcept { return reverse_iterator{self().begin()}; }
    [[nodiscard]] const_reverse_iterator rbegin() const noexcept { return crbegin(); }
    [[nodiscard]] const_reverse_iterator rend() const noexcept { return crend(); }
    [[nodiscard]] auto crbegin() const noexcept { return const_reverse_iterator{cend()}; }
    [[nodiscard]] auto crend() const noexcept { return const_reverse_iterator{cbegin()}; }

    void resize(std::size_t count) {
        append_made(count - std::min(count, self().size()));
        truncate(count);
    }

    void resize(std::size_t count, const T& value) {
        insert(cend(), count - std::min(count, self().size()), value);
        truncate(count);
    }

    void push_back(const T& value) { self().emplace_back(value); }
    void push_back(T&& value) { self().emplace_back(std::move(value)); }

    Iterator insert(ConstIterator position, const T& value) {
        return self().emplace(position, value);
    }

    Iterator insert(ConstIterator position, T&& value) {
        return self().emplace(position, std::move(value));
    }

    Iterator insert(ConstIterator position, std::size_t count, T value) {
        return insert_appended(position, [&] { append_made(count, value); });
    }

    template <std::input_iterator Source>
    Iterator insert(ConstIterator position, Source first, Source last) {
        return insert_appended(position, [&] { append(first, last); });
    }

    Iterator insert(ConstIterator position, std::initializer_list<T> elements) {
        return insert(position, elements.begin(), elements.end());
    }

    Iterator erase(ConstIterator position) { return self().erase(position, position + 1); }

    friend bool operator==(const Self& a, const Self& b) {
        const StackPin pin_a{storage_of(a.begin())};
        const StackPin pin_b{storage_of(b.begin())};
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }

    template <std::same_as<Self> Same>
    requires Ordered<typename Same::value_type>
    friend auto operator<=>(const Same& a, const Self& b) {
        const StackPin pin_a{storage_of(a.begin())};
        const StackPin pin_b{storage_of(b.begin())};
        return detail::compare_in_order(a, b, detail::three_way<typename Same::value_type>);
    }

protected:
    void truncate(std::size_t count) {
        while (self().size() > count) {
            self().pop_back();
        }
    }

    template <class Source>
    void append(Source first, Source last) {
        const StackPin source{storage_of(first)};
        if constexpr (std::forward_iterator<Source>) {
            self().make_room(static_cast<std::size_t>(std::ranges::distance(first, last)));
        }
        for (; first != last; ++first) {
            self().emplace_back(*first);
        }
    }

private:
    Self& self() noexcept { return static_cast<Self&>(*this); }
    [[nodiscard]] const Self& self() const noexcept { return static_cast<const Self&>(*this); }

    [[nodiscard]] std::size_t checked(std::size_t index) const {
        if (index >= self().size()) {
            throw_bad_index(Self::described, index, self().size());
        }
        return index;
    }

    /// Takes back what `append_all` has added if it throws.
    template <class Append>
    void all_or_nothing(Append append_all) {
        struct Undo {
            ~Undo() { sequence.truncate(size); }

            SequenceMembers& sequence;
            std::size_t size;
        } undo{*this, self().size()};
        append_all();
        undo.size = SIZE_MAX;
    }

    template <class... Args>
    void append_made(std::size_t count, const Args&... args) {
        self().make_room(count);
        all_or_nothing([&] {
            for (; count > 0; --count) {
                self().emplace_back(args...);
            }
        });
    }

    /// Moves what `append_all` adds at the end to `position`.
    template <class Append>
    Iterator insert_appended(ConstIterator position, Append append_all) {
        const std::ptrdiff_t index = position - cbegin();
        const auto old_size = static_cast<std::ptrdiff_t>(self().size());
        all_or_nothing(append_all);
        const Iterator first = self().begin();
        const StackPin pin{storage_of(first)};
        std::rotate(first + index, first + old_size, self().end());
        return first + index;
    }
};

} // namespace detail

/// Erases the elements of a Vector or Deque that satisfy `predicate`, and returns their number.
template <class Self, class T, class Iterator, class ConstIterator, class Predicate>
std::size_t erase_if(detail::SequenceMembers<Self, T, Iterator, ConstIterator>& members,
                     Predicate predicate) {
    Self& sequence = static_cast<Self&>(members);
    const std::size_t old_size = sequence.size();
    sequence.erase(std::remove_if(sequence.begin(), sequence.end(), predicate), sequence.end());
    return old_size - sequence.size();
}

/// The same for those that equal `value`.
template <class Self, class T, class Iterator, class ConstIterator, class Value = T>
std::size_t erase(detail::SequenceMembers<Self, T, Iterator, ConstIterator>& members,
                  const Value& value) {
    return tenure::erase_if(members, [&](const T& element) { return element == value; });
}

} // namespace tenure
