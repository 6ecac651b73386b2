#include "os/modules.hpp"

#include <algorithm>
#include <link.h>
#include <span>

namespace tenure::detail::os {

namespace {

/// `visit(module)` returns whether to go on.
template <class Visit>
void visit_modules(Visit visit) {
    dl_iterate_phdr([](dl_phdr_info* module, std::size_t /*size*/,
                       void* erased) { return (*static_cast<Visit*>(erased))(*module) ? 0 : 1; },
                    &visit);
}

Span extent_of(const dl_phdr_info& module, const Elf64_Phdr& header) {
    const Address start = module.dlpi_addr + header.p_vaddr;
    return {start, start + header.p_memsz};
}

std::string_view build_id_of(const dl_phdr_info& module) {
    for (const auto& header : std::span{module.dlpi_phdr, module.dlpi_phnum}) {
        Span notes = header.p_type == PT_NOTE ? extent_of(module, header) : Span{};
        const std::size_t unit = header.p_align == word_bytes ? word_bytes : 4;
        while (const Address start = notes.bump(sizeof(Elf64_Nhdr))) {
            const Elf64_Nhdr& note = *pointer_to<Elf64_Nhdr>(start);
            const Address content = align_up(notes.start + note.n_namesz, unit);
            if (note.n_type == NT_GNU_BUILD_ID && content + note.n_descsz <= notes.end &&
                std::string_view{pointer_to<char>(notes.start), note.n_namesz}.starts_with("GNU")) {
                return {pointer_to<char>(content), note.n_descsz};
            }
            notes.start = std::min(notes.end, align_up(content + note.n_descsz, unit));
        }
    }
    return {};
}

} // namespace

void for_each_code_segment(Callback<void(const CodeSegment&)> visit) {
    visit_modules([&](const dl_phdr_info& module) {
        for (const auto& header : std::span{module.dlpi_phdr, module.dlpi_phnum}) {
            if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0) {
                visit({{extent_of(module, header), module.dlpi_addr, module.dlpi_name},
                       header.p_offset,
                       build_id_of(module)});
            }
        }
        return true;
    });
}

void for_each_writable_segment(Callback<void(Segment)> visit) {
    visit_modules([&](const dl_phdr_info& module) {
        const std::span headers{module.dlpi_phdr, module.dlpi_phnum};
        for (const auto& header : headers) {
            if (header.p_type != PT_LOAD || (header.p_flags & PF_W) == 0) {
                continue;
            }
            Span data = extent_of(module, header);
            // The loader has made its start read-only.
            for (const auto& other : headers) {
                if (other.p_type == PT_GNU_RELRO && extent_of(module, other).start == data.start) {
                    data.start = std::min(data.end, extent_of(module, other).end);
                }
            }
            visit({data, module.dlpi_addr, module.dlpi_name});
        }
        return true;
    });
}

void for_each_constant_segment(Address code, Callback<void(Span)> visit) {
    visit_modules([&](const dl_phdr_info& module) {
        const std::span headers{module.dlpi_phdr, module.dlpi_phnum};
        const auto extent = [&](const auto& header) {
            const bool is_constant = header.p_type == PT_LOAD && (header.p_flags & ~PF_X) == PF_R;
            return is_constant ? extent_of(module, header) : Span{};
        };
        if (std::ranges::none_of(
                headers, [&](const auto& header) { return extent(header).contains(code); })) {
            return true;
        }
        for (const auto& header : headers) {
            visit(extent(header));
        }
        return false;
    });
}

void for_each_thread_local_block(Callback<void(Span)> visit) {
    visit_modules([&](const dl_phdr_info& module) {
        for (const auto& header : std::span{module.dlpi_phdr, module.dlpi_phnum}) {
            if (const Address start = address_of(module.dlpi_tls_data);
                header.p_type == PT_TLS && start != 0) {
                visit({start, start + header.p_memsz});
            }
        }
        return true;
    });
}

// The loader holds it during a callback.
void with_loader_lock(Callback<void()> work) {
    visit_modules([&](const dl_phdr_info& /*module*/) {
        work();
        return false;
    });
}

} // namespace tenure::detail::os
