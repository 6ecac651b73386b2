#include "calls.hpp"

#include <cstring>
#include <string_view>
#include <strings.h>

namespace sweep {

// Where one is offset, the two strings differ in alignment, for which the C library has other code.
Calls<char> c_string_functions() {
    using T = char;
    using std::string_view;
    return {
        SWEEP_CALL(shuffled, std::memcpy(out, a, n), 0),
        SWEEP_CALL(shuffled, std::memcpy(out + 3, a, n), 0),
        SWEEP_CALL(shuffled, std::memmove(a + 7, a, n - 7), 0),
        SWEEP_CALL(shuffled, std::memmove(a, a + 7, n - 7), 0),
        SWEEP_CALL(shuffled, std::memset(out, *a, n), 0),
        SWEEP_CALL(shuffled, mempcpy(out, a, n), 0),
        SWEEP_CALL(text, memccpy(out, a, 0, n), 0),
        SWEEP_CALL(same, std::memcmp(a, b, n) == 0),
        SWEEP_CALL(same, std::memcmp(a + 1, b + 1, n - 1) < 0),
        SWEEP_CALL(text, std::memchr(a, 0, n) != nullptr),
        SWEEP_CALL(same, memrchr(a, *a, n) != nullptr),
        SWEEP_CALL(same, memmem(a, n, b + n - 300, 300) != nullptr),
        SWEEP_CALL(text, std::strlen(a)),
        SWEEP_CALL(text, strnlen(a, n)),
        SWEEP_CALL(text, std::strcpy(out, a), 0),
        SWEEP_CALL(text, std::strcpy(out + 3, a), 0),
        SWEEP_CALL(text, std::strncpy(out, a, n + 100), 0),
        SWEEP_CALL(text, *stpcpy(out, a) = 1),
        SWEEP_CALL(text, std::strcat(std::strcpy(out, a), b), 0),
        SWEEP_CALL(text, std::strncat(std::strcpy(out, a), b, n / 2), 0),
        SWEEP_CALL(text, std::strcmp(a, b) == 0),
        SWEEP_CALL(text, std::strcmp(std::strcpy(out + 3, a), b) == 0),
        SWEEP_CALL(text, std::strncmp(a, b, n) == 0),
        SWEEP_CALL(text, std::strncmp(std::strcpy(out + 3, a), b, n) == 0),
        SWEEP_CALL(text, strcasecmp(a, b) == 0),
        SWEEP_CALL(text, strncasecmp(a, b, n) == 0),
        SWEEP_CALL(text, std::strcoll(a, b) == 0),
        SWEEP_CALL(text, std::strxfrm(out, a, n)),
        SWEEP_CALL(text, std::strchr(a, a[n - 2]) != nullptr),
        SWEEP_CALL(text, std::strrchr(a, *a) != nullptr),
        SWEEP_CALL(text, std::strstr(a, b + n - 100) != nullptr),
        SWEEP_CALL(text, std::strstr(a, b + n / 2) != nullptr),
        SWEEP_CALL(text, strcasestr(a, b + n - 100) != nullptr),
        SWEEP_CALL(text, std::strspn(a, b)),
        SWEEP_CALL(text, std::strcspn(a, b + n - 4)),
        SWEEP_CALL(text, std::strpbrk(a, b + n - 4) != nullptr),
        SWEEP_CALL(same, string_view(a, n) == string_view(b, n)),
        SWEEP_CALL(same, string_view(a, n).find(string_view(b + n - 100, 100))),
    };
}

} // namespace sweep
