#include "os/malloc_rule.hpp"

#include <cstddef>

namespace tenure::detail::os {

constinit thread_local volatile int MallocBan::depth __attribute__((tls_model("initial-exec"))) = 0;

} // namespace tenure::detail::os

#ifdef TENURE_CHECK_RULES
// The sanitizers call these for each malloc and free. The soak has its own malloc instead.
// NOLINTBEGIN: the sanitizers' names
#pragma GCC visibility push(default)
extern "C" void __sanitizer_malloc_hook(const volatile void* /*block*/, std::size_t /*bytes*/) {
    tenure::detail::os::MallocBan::check();
}

extern "C" void __sanitizer_free_hook(const volatile void* /*block*/) {
    tenure::detail::os::MallocBan::check();
}
#pragma GCC visibility pop
// NOLINTEND
#endif
