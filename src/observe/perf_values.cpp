#include "observe/perf_values.hpp"

#include "observe/perf_format.hpp"

#include <cstring>
#include <stdexcept>

namespace tenure::detail {
namespace {

void require_intact(bool condition) {
    if (!condition) {
        throw std::runtime_error{"is damaged"};
    }
}

std::string_view bytes_from(std::string_view bytes, std::size_t offset) {
    require_intact(offset <= bytes.size());
    return bytes.substr(offset);
}

template <class T>
T leading_value(std::string_view bytes) {
    require_intact(sizeof(T) <= bytes.size());
    T value{};
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

std::string leading_text(std::string_view bytes) {
    return std::string{bytes.substr(0, bytes.find('\0'))};
}

/// Returns the entry's length.
std::size_t read_perf_entry(std::string_view rest, PerfValues& values) {
    const auto header = leading_value<perf::EntryHeader>(rest);
    require_intact(header.entry_bytes >= sizeof header && header.entry_bytes <= rest.size());
    const std::string_view entry = rest.substr(0, header.entry_bytes);
    const std::string name = leading_text(bytes_from(entry, header.name_offset));
    const std::string_view value = bytes_from(entry, header.value_offset);
    if (header.type == perf::Type::number) {
        values.numbers[name] = leading_value<std::uint64_t>(value);
    } else if (header.type == perf::Type::text) {
        values.texts[name] = leading_text(value);
    }
    return entry.size();
}

} // namespace

PerfValues read_perf_values(std::string_view file) {
    const perf::FileHeader expected;
    if (file.size() < sizeof expected ||
        leading_value<perf::FileHeader>(file).magic != expected.magic) {
        throw std::runtime_error{"is not a counter file"};
    }
    const auto header = leading_value<perf::FileHeader>(file);
    if (header.major_version != expected.major_version ||
        header.little_endian != expected.little_endian) {
        throw std::runtime_error{"has a format that this command does not know"};
    }
    if (header.ready == 0) {
        throw std::runtime_error{"is not ready yet"};
    }
    PerfValues values;
    std::string_view rest = bytes_from(file, header.first_entry);
    for (std::uint32_t index = 0; index < header.entry_count; ++index) {
        rest.remove_prefix(read_perf_entry(rest, values));
    }
    if (!values.texts.contains("tenure.collector")) {
        throw std::runtime_error{"is not Tenure's: for a JVM, use jstat"};
    }
    return values;
}

} // namespace tenure::detail
