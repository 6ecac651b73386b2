#include "libgc/commands.hpp"

#include "libgc/runtime.hpp"

namespace tenure::detail::libgc {

// None collects: that would run the program's hooks on this thread.
std::string run_command(std::string_view command, std::string_view argument) {
    Runtime& runtime = Runtime::get();
    if (command == "VM.flags") {
        return final_flags(runtime.heap.config);
    }
    if (command != "GC.heap_profile") {
        throw std::invalid_argument{"Tenure's libgc takes only GC.heap_profile and VM.flags"};
    }
    if (!runtime.profiler) {
        throw std::logic_error{no_profiler_message};
    }
    const AllocationProfile profile = (HeapLock{}, runtime.profiler->snapshot());
    return runtime.profiler->output().write_on_command(profile, argument);
}

} // namespace tenure::detail::libgc
