#include "runtime/refusal.hpp"

#include "runtime/heap_dump.hpp"
#include "runtime/heap_services.hpp"
#include "runtime/out_of_memory_actions.hpp"

#include <tenure/errors.hpp>

namespace tenure::detail {

void refuse_allocation(HeapThread& thread, const char* cause, std::size_t bytes,
                       Shortage shortage) {
    HeapServices& services = HeapServices::of(thread);
    if (services.profiler) {
        const Suspension suspension;
        services.profiler->write_on_out_of_memory(shortage);
    }
    dump_on_out_of_memory(thread.core, services.out_of_memory_dump);
    act_on_out_of_memory(thread.core.config, cause); // last, since it may end the process
    throw OutOfMemory{cause, bytes, thread.core.config.max_heap_bytes,
                      services.inner_roots.explain_refusal(bytes).data()};
}

} // namespace tenure::detail
