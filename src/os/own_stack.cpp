#include "os/own_stack.hpp"

#include "os/memory.hpp"
#include "os/modules.hpp"
#include "os/thread_id.hpp"
#include "os/valgrind.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <system_error>
#include <unistd.h>
#include <unwind.h>

namespace tenure::detail::os {
namespace {

struct KnownStack {
    /// Atomic for the signal handler, which may extend it too. Any value that it had is right.
    std::atomic<Address> start{0};
    Address end = 0;
    std::size_t growth_step = 0; ///< a page, or 0 if the stack has a fixed size
};

constinit thread_local KnownStack known_stack __attribute__((tls_model("initial-exec")));

// The kernel puts AT_RANDOM's bytes on the first stack, just past the pointers to the arguments.
// The thread's id alone cannot tell: in a forked child any thread has the id of the process.
bool is_first_stack(Span stack) {
    const Address random_bytes = getauxval(AT_RANDOM);
    return thread_id() == getpid() && Span{stack.start, stack.end + 8 * mib}.contains(random_bytes);
}

// In this order, since reading just below the stack would make it grow. Under an emulator the stack
// ends at a guard page, not at a gap.
bool is_stack_page(Address page) {
    unsigned char resident = 0;
    return mincore(pointer_to(page), 1, &resident) == 0 && is_readable(page);
}

} // namespace

void find_own_stack() {
    if (known_stack.end != 0) {
        return;
    }
    pthread_attr_t attributes;
    if (const int error = pthread_getattr_np(pthread_self(), &attributes); error != 0) {
        throw std::system_error{error, std::generic_category(),
                                "tenure: cannot find this thread's stack"};
    }
    void* lowest = nullptr;
    std::size_t bytes = 0;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);

    const Span stack{address_of(lowest), address_of(lowest) + bytes};
    known_stack.growth_step = is_first_stack(stack) ? page_bytes() : 0;
    known_stack.start =
        known_stack.growth_step != 0 ? align_down(stack.end, page_bytes()) : stack.start;
    known_stack.end = stack.end;
}

Span own_stack(Address address) {
    Address start = known_stack.start;
    if (const std::size_t step = known_stack.growth_step; address < start && step != 0) {
        const int saved_errno = errno;
        while (address < start && is_stack_page(start - step)) {
            start -= step;
        }
        known_stack.start = start;
        errno = saved_errno;
    }
    return {start, known_stack.end};
}

Address find_end_of_frames() {
    const Span stack = own_stack(address_of(__builtin_frame_address(0)));
    Address end = stack.end;
    for_each_thread_local_block(
        [&](Span block) { end = stack.contains(block.start) ? std::min(end, block.start) : end; });
    // The frame that starts a thread has no return address. A walk that stops for want of unwind
    // tables, as in generated code, does not get that far.
    Address outermost = 0;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* found) {
            *static_cast<Address*>(found) = _Unwind_GetIP(frame) == 0 ? _Unwind_GetCFA(frame) : 0;
            return _URC_NO_REASON;
        },
        &outermost);
    constexpr std::size_t widest_gap = 16 * kib;
    return Span{end - widest_gap, end}.contains(outermost) ? outermost : end;
}

// A futex operation that wakes and moves no waiter, but has the kernel read the word.
bool is_readable(Address address) {
    const valgrind::Muted muted;
    const int saved_errno = errno;
    const bool readable =
        syscall(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, nullptr, address, 0) >= 0 ||
        errno == EAGAIN;
    errno = saved_errno;
    return readable;
}

} // namespace tenure::detail::os
