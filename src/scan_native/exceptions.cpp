// The linker sends the program's calls of the C++ runtime here: see cmake/ScanNative.cmake.
#include <tenure/scanned.hpp>

using tenure::detail::adopt_exception;
using tenure::detail::ExceptionDestructor;

// NOLINTBEGIN: the linker's names
extern "C" {

void* __real___cxa_allocate_exception(std::size_t) noexcept;
void __real___cxa_free_exception(void*) noexcept;
[[noreturn]] void __real___cxa_throw(void*, void*, ExceptionDestructor);
// Before version 18, libc++ has none, and its make_exception_ptr() throws.
__attribute__((weak)) void* __real___cxa_init_primary_exception(void*, void*,
                                                                ExceptionDestructor) noexcept;

void* __wrap___cxa_allocate_exception(std::size_t bytes) noexcept {
    void* const exception = __real___cxa_allocate_exception(bytes);
    tenure::detail::watch_exception(exception, bytes);
    return exception;
}

void __wrap___cxa_free_exception(void* exception) noexcept {
    tenure::detail::forget_exception(exception);
    __real___cxa_free_exception(exception);
}

[[noreturn]] void __wrap___cxa_throw(void* exception, void* type, ExceptionDestructor destructor) {
    __real___cxa_throw(exception, type, adopt_exception(exception, destructor));
}

void* __wrap___cxa_init_primary_exception(void* exception, void* type,
                                          ExceptionDestructor destructor) noexcept {
    return __real___cxa_init_primary_exception(exception, type,
                                               adopt_exception(exception, destructor));
}
}
// NOLINTEND
