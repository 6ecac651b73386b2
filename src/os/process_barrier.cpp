#include "os/process_barrier.hpp"

#include <cerrno>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

bool call_membarrier(int command) {
    const int saved_errno = errno;
    const bool succeeded = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved_errno;
    return succeeded;
}

} // namespace

bool enable_process_barrier() { return call_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED); }

bool run_process_barrier() { return call_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED); }

} // namespace tenure::detail::os
