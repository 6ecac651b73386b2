#pragma once

// GCC and Clang announce a sanitizer in different ways.

#if defined(__SANITIZE_ADDRESS__)
#define TENURE_TEST_ASAN
#elif defined(__SANITIZE_THREAD__)
#define TENURE_TEST_TSAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TENURE_TEST_ASAN
#elif __has_feature(thread_sanitizer)
#define TENURE_TEST_TSAN
#endif
#endif
