#include "os/symbols.hpp"

#include "os/memory.hpp"
#include "os/owned_descriptor.hpp"

#include <cstring>
#include <cxxabi.h>
#include <elf.h>
#include <fcntl.h>
#include <memory>
#include <span>
#include <sys/mman.h>
#include <sys/stat.h>

namespace tenure::detail::os {

namespace {

/// Empty if the file is too short: it may have been replaced since it was loaded.
template <class T>
std::span<const T> records_in(Span image, std::size_t offset, std::size_t count) {
    if (offset > image.size() || count > (image.size() - offset) / sizeof(T) ||
        offset % alignof(T) != 0) {
        return {};
    }
    return {pointer_to<const T>(image.start + offset), count};
}

} // namespace

VariableNames::~VariableNames() { unmap(image_); }

void VariableNames::open(const char* file) {
    unmap(std::exchange(image_, {}));
    file_ = file;
    const OwnedDescriptor opened{
        ::open(*file == 0 ? "/proc/self/exe" : file, O_RDONLY | O_CLOEXEC)};
    if (struct stat status{}; opened && fstat(opened.get(), &status) == 0) {
        const auto bytes = static_cast<std::size_t>(status.st_size);
        if (void* const mapped = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, opened.get(), 0);
            mapped != MAP_FAILED) {
            image_ = {address_of(mapped), address_of(mapped) + bytes};
        }
    }
}

std::optional<VariableNames::Variable> VariableNames::find(const Segment& segment,
                                                           Address address) {
    if (file_ != segment.file) {
        open(segment.file);
    }
    const auto header = records_in<Elf64_Ehdr>(image_, 0, 1);
    if (header.empty()) {
        return {};
    }
    const auto sections = records_in<Elf64_Shdr>(image_, header[0].e_shoff, header[0].e_shnum);
    for (const Elf64_Shdr& table : sections) {
        if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            table.sh_link >= sections.size()) {
            continue;
        }
        const Elf64_Shdr& strings = sections[table.sh_link];
        const auto names = records_in<char>(image_, strings.sh_offset, strings.sh_size);
        for (const Elf64_Sym& symbol :
             records_in<Elf64_Sym>(image_, table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
            const Address start = segment.load_bias + symbol.st_value;
            const Span extent{start, start + symbol.st_size};
            if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && extent.contains(address) &&
                symbol.st_name < names.size() && names.back() == 0) {
                return Variable{extent, &names[symbol.st_name]};
            }
        }
    }
    return {};
}

std::string demangled(const std::string& name) {
    // The demangler would read a short plain name, such as "i", as a type.
    const std::unique_ptr<char, void (*)(void*)> readable{
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
        std::free};
    return readable != nullptr ? readable.get() : name;
}

} // namespace tenure::detail::os
