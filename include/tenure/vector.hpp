#pragma once

#include <tenure/detail/sequence_members.hpp>

namespace tenure {

/// A managed std::vector of Refs, plain data, structs, or types that own memory, like std::string.
/// Elements must be default-constructible and assignable. It may be a local, a member, or an object
/// from make().
///
/// An element that is removed keeps nothing alive, and frees what it owns. Iterators are plain
/// pointers: they belong on the stack, no collection invalidates them, and otherwise std::vector's
/// rules apply. So do its rules for threads. Whatever grows the vector may throw OutOfMemory, and
/// then leaves it unchanged.
///
///     auto* primes = tenure::make<tenure::Vector<int>>({2, 3, 5});
///     primes->push_back(7);
///     for (int prime : *primes) std::cout << prime;
template <class T>
class Vector : public detail::SequenceMembers<Vector<T>, T, T*, const T*> {
public:
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using iterator = T*;
    using const_iterator = const T*;

    Vector() noexcept = default;
    explicit Vector(size_type count) { this->resize(count); }
    Vector(size_type count, const T& value) { this->resize(count, value); }
    Vector(std::initializer_list<T> elements) { this->append(elements.begin(), elements.end()); }
    Vector(const Vector& other) { this->append(other.begin(), other.end()); }
    Vector(Vector&& other) noexcept { swap(other); }

    template <std::input_iterator Iterator>
    Vector(Iterator first, Iterator last) {
        this->append(first, last);
    }

    Vector& operator=(Vector other) noexcept {
        swap(other);
        return *this;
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

    T& front() noexcept { return (*this)[0]; }
    T& back() noexcept { return (*this)[size_ - 1]; }
    [[nodiscard]] const T& front() const noexcept { return (*this)[0]; }
    [[nodiscard]] const T& back() const noexcept { return (*this)[size_ - 1]; }

    iterator begin() noexcept { return data(); }
    iterator end() noexcept { return data() + size_; }
    [[nodiscard]] const_iterator begin() const noexcept { return data(); }
    [[nodiscard]] const_iterator end() const noexcept { return data() + size_; }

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

    void pop_back() { detail::vacate((*this)[--size_]); }
    void clear() { this->truncate(0); }

    using Vector::SequenceMembers::erase;

    iterator erase(const_iterator first, const_iterator last) {
        const detail::StackPin pin{data()};
        T* const gap = begin() + (first - begin());
        if (first != last) {
            const T* const new_end = std::move(gap + (last - first), end(), gap);
            this->truncate(static_cast<size_type>(new_end - begin()));
        }
        return gap;
    }

    void swap(Vector& other) noexcept {
        std::swap(storage_, other.storage_);
        std::swap(size_, other.size_);
    }

private:
    friend typename Vector::SequenceMembers;

    static constexpr const char* described = "a Vector";

    [[nodiscard]] T* elements() const noexcept {
        Array<T>* const storage = storage_;
        return storage == nullptr ? nullptr : storage->data();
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

    Ref<Array<T>> storage_;
    size_type size_ = 0;

public:
    using Fields = tenure::Fields<Vector, &Vector::storage_>;
};

template <class T>
inline constexpr bool detail::owns_storage<Vector<T>> = true;
} // namespace tenure
