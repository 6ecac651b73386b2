#include "report/cpu_history.hpp"

namespace tenure::report {

void CpuHistory::add(const CpuTimes& times, double time) {
    total = {total.user + times.user, total.system + times.system, total.real + times.real};
    user.add({time, times.user * 1e3});
    system.add({time, times.system * 1e3});
    real.add({time, times.real * 1e3});

    // The times come in steps of 10 ms, so those of a short pause prove nothing.
    constexpr double shortest_seconds = 0.1;
    const double ran = times.user + times.system;
    if (times.real >= shortest_seconds && times.real > 2 * ran) {
        waits.add(times.real * 1e3);
        ran_in_waits_ms += ran * 1e3;
    }
}

} // namespace tenure::report
