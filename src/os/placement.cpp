#include "os/placement.hpp"

namespace tenure::detail::os {

// Placement is only a hint, so failures are ignored: an empty set is refused and changes nothing.
Placement::Placement() {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    forget_busy();
}

void Placement::place(pthread_t thread, unsigned needed) const {
    const bool enough = static_cast<unsigned>(CPU_COUNT(&spare_)) >= needed;
    pthread_setaffinity_np(thread, sizeof(cpu_set_t), enough ? &spare_ : &allowed_);
}

} // namespace tenure::detail::os
