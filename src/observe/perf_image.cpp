#include "observe/perf_image.hpp"

#include "os/address.hpp"

#include <unistd.h>

namespace tenure::detail {
namespace {

template <class T>
std::string_view native_bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

} // namespace

void PerfImage::add_number(std::string_view name, perf::Unit unit, std::uint64_t value) {
    add(name, {.unit = unit}, native_bytes_of(value), sizeof value);
}

void PerfImage::add_text(std::string_view name, std::string_view value, std::size_t room) {
    const perf::EntryHeader entry{.text_bytes = static_cast<std::uint32_t>(room),
                                  .type = perf::Type::text,
                                  .unit = perf::Unit::text};
    add(name, entry, value.substr(0, room - 1), room);
}

void PerfImage::add(std::string_view name, perf::EntryHeader entry, std::string_view value,
                    std::size_t room) {
    entry.value_offset = static_cast<std::uint32_t>(align_up(sizeof entry + name.size() + 1, 8));
    entry.entry_bytes = static_cast<std::uint32_t>(align_up(entry.value_offset + room, 8));
    const std::size_t start = entries_.size();
    entries_.append(native_bytes_of(entry)).append(name).resize(start + entry.value_offset);
    entries_.append(value).resize(start + entry.entry_bytes);
    ++count_;
}

std::string PerfImage::file(bool ready) const {
    perf::FileHeader header;
    header.ready = ready ? 1 : 0;
    header.used_bytes = static_cast<std::uint32_t>(sizeof header + entries_.size());
    header.entry_count = count_;
    std::string bytes = std::string{native_bytes_of(header)} + entries_;
    bytes.resize(align_up(bytes.size(), static_cast<std::size_t>(sysconf(_SC_PAGESIZE))));
    return bytes;
}

} // namespace tenure::detail
