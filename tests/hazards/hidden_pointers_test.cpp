#include "collections_from_outside.hpp"
#include "support/collector_test.hpp"

#include <cstring>
#include <numeric>

// Optimised code that walks two arrays may keep one pointer and the distance to the other.

namespace tenure::test {
namespace {

TENURE_SUITE(HiddenPointers);

/// Calls `same` with two equal arrays that nothing else points to.
template <class T>
std::size_t wrong_answers(const std::string& flags, bool (*same)(const T*, const T*, std::size_t)) {
    constexpr std::size_t length = longest_moving_bytes / sizeof(T);
    Heap heap{flags + large_poisoning_heap};
    const auto make_filled = [] {
        Array<T>* const array = make_array<T>(length);
        std::memset(array->data(), 1, length * sizeof(T));
        return Root{array};
    };
    Root<Array<T>> a;
    Root<Array<T>> b;
    unsigned calls = 0;
    return failures_during_collections(heap, 24, [&] {
        // Young arrays are the likeliest to move.
        if (calls++ % 16 == 0) {
            a = out_of_line(make_filled);
            b = out_of_line(make_filled);
            scrub_stack();
        }
        // In a frame of their own, so that the arguments are the only copies.
        const T* const first = out_of_line([&] { return a->data(); });
        const T* const second = out_of_line([&] { return b->data(); });
        return opaque(same)(first, second, length);
    });
}

TEST_P(HiddenPointers, Memcmp) {
    const auto same = [](const char* a, const char* b, std::size_t length) {
        return std::memcmp(a, b, length) == 0;
    };
    EXPECT_EQ(wrong_answers<char>(flags(), same), 0U);
}

TEST_P(HiddenPointers, StringViewEquality) {
    const auto same = [](const char* a, const char* b, std::size_t length) {
        return std::string_view{a, length} == std::string_view{b, length};
    };
    EXPECT_EQ(wrong_answers<char>(flags(), same), 0U);
}

TEST_P(HiddenPointers, StdEqualOnIntegers) {
    const auto same = [](const int* a, const int* b, std::size_t length) {
        return std::equal(a, a + length, b);
    };
    EXPECT_EQ(wrong_answers<int>(flags(), same), 0U);
}

TEST_P(HiddenPointers, StdEqualOnDoubles) {
    const auto same = [](const double* a, const double* b, std::size_t length) {
        return std::equal(a, a + length, b);
    };
    EXPECT_EQ(wrong_answers<double>(flags(), same), 0U);
}

TEST_P(HiddenPointers, AVectorisedLoop) {
    const auto same = [](const unsigned* a, const unsigned* b, std::size_t length) {
        return std::inner_product(a, a + length, b, 0U, std::bit_or{}, std::bit_xor{}) == 0;
    };
    EXPECT_EQ(wrong_answers<unsigned>(flags(), same), 0U);
}

/// Keeps only the distance to `b`, whichever C library and compiler are in use.
__attribute__((no_sanitize("address", "thread", "undefined"))) bool
same_by_distance(const char* a, const char* b, std::size_t length) {
    auto at = reinterpret_cast<std::uintptr_t>(a);
    auto distance = reinterpret_cast<std::uintptr_t>(b);
    asm volatile("" : "+r"(distance));
    distance -= at;
    for (const std::uintptr_t end = at + length; at < end; ++at) {
        asm volatile("" : "+r"(at), "+r"(distance));
        if (*reinterpret_cast<const char*>(at) != *reinterpret_cast<const char*>(at + distance)) {
            return false;
        }
    }
    return true;
}

TEST_P(HiddenPointers, ALoopThatKeepsOnlyTheDistance) {
    EXPECT_EQ(wrong_answers<char>(flags(), same_by_distance), 0U);
}

TEST_P(HiddenPointers, APinProtectsAPointerThatIsHiddenOnPurpose) {
    const auto same = [](const char* a, const char* b, std::size_t length) {
        const Pin pin{b};
        const Address hidden = address_of(b);
        for (std::size_t i = 0; i < length; i += 64) {
            if (a[i] != static_cast<const char*>(pointer_to(hidden))[i]) {
                return false;
            }
        }
        return true;
    };
    EXPECT_EQ(wrong_answers<char>(flags(), same), 0U);
}

} // namespace
} // namespace tenure::test
