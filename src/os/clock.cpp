#include "os/clock.hpp"

#include <ctime>
#include <sys/resource.h>

namespace tenure::detail::os {

ProcessorTimes processor_times() {
    using namespace std::chrono;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    timespec own{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    const auto duration_of = [](timeval time) {
        return std::chrono::seconds{time.tv_sec} + microseconds{time.tv_usec};
    };
    return {.user = duration_of(usage.ru_utime),
            .system = duration_of(usage.ru_stime),
            .thread = std::chrono::seconds{own.tv_sec} + nanoseconds{own.tv_nsec},
            .thread_id = std::this_thread::get_id()};
}

} // namespace tenure::detail::os
