#include "os/foreign_memory.hpp"

#include <algorithm>
#include <fcntl.h>
#include <link.h>
#include <span>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

int list_code(dl_phdr_info* module, std::size_t /*size*/, void* list) {
    auto& code = *static_cast<std::vector<Span>*>(list);
    for (const auto& segment : std::span{module->dlpi_phdr, module->dlpi_phnum}) {
        // It must not throw: the caller holds the loader's lock.
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
            code.size() < code.capacity()) {
            const Address start = module->dlpi_addr + segment.p_vaddr;
            code.push_back({start, start + segment.p_memsz});
        }
    }
    return 0;
}

} // namespace

ForeignMemory::ForeignMemory() {
    constexpr std::size_t most_modules = 4096;
    code_.reserve(most_modules);
    dl_iterate_phdr(list_code, &code_);
    descriptor_ = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
}

ForeignMemory::~ForeignMemory() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

Address ForeignMemory::word_at(Address address) {
    if (address % sizeof(Address) != 0) {
        return 0;
    }
    if (const Address start = align_down(address, block_bytes); start != block_start_) {
        block_start_ = start;
        if (pread(descriptor_, block_.data(), block_bytes, static_cast<off_t>(start)) !=
            static_cast<ssize_t>(block_bytes)) {
            block_.fill(0);
        }
    }
    return block_[address % block_bytes / sizeof(Address)];
}

bool ForeignMemory::is_code(Address address) const {
    return std::ranges::any_of(code_, [&](Span segment) { return segment.contains(address); });
}

} // namespace tenure::detail::os
