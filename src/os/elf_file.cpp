#include "os/elf_file.hpp"

#include "os/memory.hpp"
#include "os/owned_descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace tenure::detail::os {

ElfFile::ElfFile(const char* name) {
    const OwnedDescriptor opened{open(*name == 0 ? "/proc/self/exe" : name, O_RDONLY | O_CLOEXEC)};
    if (struct stat status{}; opened && fstat(opened.get(), &status) == 0) {
        const auto bytes = static_cast<std::size_t>(status.st_size);
        if (void* const mapped = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, opened.get(), 0);
            mapped != MAP_FAILED) {
            image_ = {address_of(mapped), address_of(mapped) + bytes};
        }
    }
    for (const Elf64_Ehdr& header : records<Elf64_Ehdr>(0, 1)) {
        sections_ = records<Elf64_Shdr>(header.e_shoff, header.e_shnum);
        section_names_ = strings_in(header.e_shstrndx);
    }
}

ElfFile::~ElfFile() { unmap(image_); }

std::string_view ElfFile::content_of(const Elf64_Shdr& section) const {
    const bool is_plain = section.sh_type != SHT_NOBITS && (section.sh_flags & SHF_COMPRESSED) == 0;
    const auto bytes = records<char>(section.sh_offset, is_plain ? section.sh_size : 0);
    return {bytes.data(), bytes.size()};
}

std::string_view ElfFile::strings_in(std::size_t section) const {
    const std::string_view strings =
        section < sections_.size() ? content_of(sections_[section]) : std::string_view{};
    return strings.ends_with('\0') ? strings : std::string_view{};
}

std::string_view ElfFile::section(std::string_view name) const {
    for (const Elf64_Shdr& section : sections_) {
        if (section.sh_name < section_names_.size() && &section_names_[section.sh_name] == name) {
            return content_of(section);
        }
    }
    return {};
}

} // namespace tenure::detail::os
