#include "config/stop_signal.hpp"

#include "config/flag_text.hpp"

#include <csignal>

namespace tenure::detail {
namespace {

/// Null if the signal can stop a thread.
const char* objection_to(int signal) {
    switch (signal) {
    case SIGKILL:
    case SIGSTOP:
        return "no handler can catch";
    case SIGCONT:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
        return "job control uses";
    case SIGSEGV:
    case SIGBUS:
    case SIGFPE:
    case SIGILL:
    case SIGTRAP:
    case SIGABRT:
    case SIGSYS:
        return "reports a fault";
    default:
        constexpr int first_real_time_signal = 32;
        return signal >= first_real_time_signal && signal < SIGRTMIN
                   ? "the C library keeps for itself"
                   : nullptr;
    }
}

} // namespace

void check_stop_signal(const Settings& settings) {
    const Setting* const setting = settings.find("StopSignal");
    if (setting == nullptr) {
        return;
    }
    if (const char* const objection = objection_to(static_cast<int>(setting->value))) {
        refuse(setting->source, quoted_text(setting->word) + " names a signal that " + objection +
                                    ": choose another, such as " + std::to_string(SIGRTMIN) +
                                    ", which is SIGRTMIN");
    }
}

} // namespace tenure::detail
