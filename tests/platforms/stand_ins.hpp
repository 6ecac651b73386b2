// What the tests use and the oldest platforms lack. The library is built without this file.
#pragma once

#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#if defined(__GLIBC__) && __GLIBC_MINOR__ < 30
inline pid_t gettid() { return static_cast<pid_t>(syscall(SYS_gettid)); }
#endif

// libc++ has it from version 20.
#ifndef __cpp_lib_jthread
namespace std {

class jthread : public thread {
public:
    using thread::thread;
    jthread() = default;
    jthread(jthread&&) = default;
    ~jthread() { finish(); }

    jthread& operator=(jthread&& other) noexcept {
        finish();
        swap(other);
        return *this;
    }

private:
    void finish() {
        if (joinable()) {
            join();
        }
    }
};

} // namespace std
#endif
