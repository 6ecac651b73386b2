#pragma once

#include <tenure/detail/elements.hpp>

#include <iterator>

namespace tenure {

/// A managed std::vector of Refs, plain data or structs with Fields. Make one with make(), or make
/// it a member and list it in Fields. Elements must be default-constructible and assignable.
///
/// An element that is removed keeps nothing alive. Iterators are plain pointers: they belong on the
/// stack, no collection invalidates them, and otherwise std::vector's rules apply. So do its rules
/// for threads. Whatever grows the vector may throw OutOfMemory, and then leaves it unchanged.
///
///     auto* primes = tenure::make<tenure::Vector<int>>({2, 3, 5});
///     primes->push_back(7);
///     for (int prime : *primes) std::cout << prime;
template <class T>
class Vector {
public:
    using value_type = T;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = T&;
    using const_reference = const T&;
    using pointer = T*;
    using const_pointer = const T*;
    using iterator = T*;
    using const_iterator = const T*;
    using reverse_iterator = std::reverse_iterator<T*>;
    using const_reverse_iterator = std::reverse_iterator<const T*>;

    Vector() noexcept = default;
    explicit Vector(size_type count) { resize(count); }
    Vector(size_type count, const T& value) { resize(count, value); }
    Vector(std::initializer_list<T> elements) { append(elements.begin(), elements.end()); }
    Vector(const Vector& other) { append(other.begin(), other.end()); }
    Vector(Vector&& other) noexcept { swap(other); }

    template <std::input_iterator Iterator>
    Vector(Iterator first, Iterator last) {
        append(first, last);
    }

    Vector& operator=(Vector other) noexcept {
        swap(other);
        return *this;
    }

    void assign(size_type count, const T& value) { *this = Vector(count, value); }
    void assign(std::initializer_list<T> elements) { *this = Vector(elements); }

    template <std::input_iterator Iterator>
    void assign(Iterator first, Iterator last) {
        *this = Vector(first, last);
    }

    [[nodiscard]] size_type size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] size_type capacity() const noexcept {
        const Array<T>* const storage = storage_;
        return storage == nullptr ? 0 : storage->size();
    }

    [[nodiscard]] T* data() noexcept { return elements(); }
    [[nodiscard]] const T* data() const noexcept { return elements(); }

    T& operator[](size_type index) noexcept { return (*storage_)[index]; }
    const T& operator[](size_type index) const noexcept { return (*storage_)[index]; }

    /// Throws std::out_of_range.
    T& at(size_type index) { return (*this)[checked(index)]; }
    [[nodiscard]] const T& at(size_type index) const { return (*this)[checked(index)]; }

    T& front() noexcept { return (*this)[0]; }
    T& back() noexcept { return (*this)[size_ - 1]; }
    [[nodiscard]] const T& front() const noexcept { return (*this)[0]; }
    [[nodiscard]] const T& back() const noexcept { return (*this)[size_ - 1]; }

    iterator begin() noexcept { return data(); }
    iterator end() noexcept { return data() + size_; }
    [[nodiscard]] const_iterator begin() const noexcept { return data(); }
    [[nodiscard]] const_iterator end() const noexcept { return data() + size_; }
    [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
    [[nodiscard]] const_iterator cend() const noexcept { return end(); }
    reverse_iterator rbegin() noexcept { return reverse_iterator{end()}; }
    reverse_iterator rend() noexcept { return reverse_iterator{begin()}; }
    [[nodiscard]] auto rbegin() const noexcept { return const_reverse_iterator{end()}; }
    [[nodiscard]] auto rend() const noexcept { return const_reverse_iterator{begin()}; }

    void reserve(size_type count) {
        if (count > capacity()) {
            reallocate(count);
        }
    }

    void shrink_to_fit() {
        if (size_ == 0) {
            storage_ = nullptr;
        } else if (size_ < capacity()) {
            reallocate(size_);
        }
    }

    void resize(size_type count) {
        make_room(count - std::min(count, size_));
        for (; size_ < count; ++size_) {
            (*this)[size_] = T();
        }
        truncate(count);
    }

    void resize(size_type count, const T& value) {
        insert(end(), count - std::min(count, size_), value);
        truncate(count);
    }

    void push_back(const T& value) { emplace_back(value); }
    void push_back(T&& value) { emplace_back(std::move(value)); }

    template <class... Args>
    T& emplace_back(Args&&... args) {
        // Made first, because the arguments may refer to elements that growing moves from.
        T value = detail::value_from<T>(std::forward<Args>(args)...);
        make_room(1);
        T& slot = (*this)[size_];
        slot = std::move(value);
        ++size_;
        return slot;
    }

    template <class... Args>
    iterator emplace(const_iterator position, Args&&... args) {
        const difference_type index = position - begin();
        T value = std::move(emplace_back(std::forward<Args>(args)...));
        const detail::StackPin pin{data()};
        std::move_backward(begin() + index, end() - 1, end());
        begin()[index] = std::move(value);
        return begin() + index;
    }

    iterator insert(const_iterator position, const T& value) { return emplace(position, value); }
    iterator insert(const_iterator position, T&& value) {
        return emplace(position, std::move(value));
    }

    iterator insert(const_iterator position, size_type count, T value) {
        return insert_appended(position, [&] {
            make_room(count);
            for (; count > 0; --count, ++size_) {
                (*this)[size_] = value;
            }
        });
    }

    template <std::input_iterator Iterator>
    iterator insert(const_iterator position, Iterator first, Iterator last) {
        return insert_appended(position, [&] { append(first, last); });
    }

    iterator insert(const_iterator position, std::initializer_list<T> elements) {
        return insert(position, elements.begin(), elements.end());
    }

    void pop_back() { truncate(size_ - 1); }
    void clear() { truncate(0); }

    iterator erase(const_iterator position) { return erase(position, position + 1); }
    iterator erase(const_iterator first, const_iterator last) {
        const detail::StackPin pin{data()};
        T* const gap = begin() + (first - begin());
        if (first != last) {
            const T* const new_end = std::move(gap + (last - first), end(), gap);
            truncate(static_cast<size_type>(new_end - begin()));
        }
        return gap;
    }

    void swap(Vector& other) noexcept {
        std::swap(storage_, other.storage_);
        std::swap(size_, other.size_);
    }

    friend bool operator==(const Vector& a, const Vector& b) {
        const detail::StackPin pin_a{a.data()};
        const detail::StackPin pin_b{b.data()};
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }

private:
    [[nodiscard]] T* elements() const noexcept {
        Array<T>* const storage = storage_;
        return storage == nullptr ? nullptr : storage->data();
    }

    [[nodiscard]] size_type checked(size_type index) const {
        if (index >= size_) {
            detail::throw_bad_index("a Vector", index, size_);
        }
        return index;
    }

    void make_room(size_type extra) {
        constexpr size_type least_capacity = 4;
        if (extra > capacity() - size_) [[unlikely]] {
            // A sum that would wrap around stays too large for any heap.
            const size_type needed = size_ + std::min(extra, SIZE_MAX - size_);
            reallocate(std::max({needed, 2 * size_, least_capacity}));
        }
    }

    void reallocate(size_type new_capacity) {
        detail::check_element<T>();
        Array<T>* const fresh = make_array<T>(new_capacity);
        const detail::StackPin to{fresh};
        const detail::StackPin from{data()};
        std::move(begin(), end(), fresh->begin());
        storage_ = fresh;
    }

    void truncate(size_type count) {
        while (size_ > count) {
            detail::vacate((*this)[--size_]);
        }
    }

    template <class Iterator>
    void append(Iterator first, Iterator last) {
        const detail::StackPin source{detail::storage_of(first)};
        if constexpr (std::forward_iterator<Iterator>) {
            make_room(static_cast<size_type>(std::ranges::distance(first, last)));
        }
        for (; first != last; ++first) {
            emplace_back(*first);
        }
    }

    /// Moves what `append_all` adds at the end to `position`.
    template <class Append>
    iterator insert_appended(const_iterator position, Append append_all) {
        const difference_type index = position - begin();
        const size_type old_size = size_;
        append_all();
        const detail::StackPin pin{data()};
        std::rotate(begin() + index, begin() + old_size, end());
        return begin() + index;
    }

    Ref<Array<T>> storage_;
    size_type size_ = 0;

public:
    using Fields = tenure::Fields<Vector, &Vector::storage_>;
};

template <class T>
inline constexpr bool detail::owns_storage<Vector<T>> = true;

/// Erases the elements that satisfy `predicate`, and returns how many there were.
template <class T, class Predicate>
std::size_t erase_if(Vector<T>& vector, Predicate predicate) {
    const std::size_t old_size = vector.size();
    vector.erase(std::remove_if(vector.begin(), vector.end(), predicate), vector.end());
    return old_size - vector.size();
}

} // namespace tenure
