#include "os/machine.hpp"

#include <sched.h>
#include <unistd.h>

namespace tenure::detail::os {

std::size_t physical_memory() {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

unsigned available_processors() {
    cpu_set_t allowed;
    // The call fails only on a machine with more processors than the set can hold.
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0
               ? static_cast<unsigned>(CPU_COUNT(&allowed))
               : CPU_SETSIZE;
}

} // namespace tenure::detail::os
