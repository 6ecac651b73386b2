#include "heap/verification.hpp"

#include "os/fatal.hpp"

namespace tenure::detail {

std::optional<Finding> find_fault(HeapCore& core, const VerifyRules& rules) {
    return verify_heap(core.memory, *core.roots, core.cells, rules,
                       {core.threads.masks().store_bad, core.config.check_refs});
}

void verify_if(HeapCore& core, const VerifyRules& rules, bool flag, const char* when) {
    if (flag || core.config.check_refs) {
        if (const std::optional<Finding> finding = find_fault(core, rules)) {
            fatal("%s %s: %s", flag ? "the heap is corrupt" : "-Xcheck:refs found a mistake", when,
                  finding->data());
        }
    }
}

} // namespace tenure::detail
