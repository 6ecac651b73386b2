#include "process/counters.hpp"

#include "observe/perf_format.hpp"
#include "report/page.hpp"

#include <cstring>
#include <stdexcept>

namespace tenure::process {
namespace {

namespace perf = detail::perf;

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

} // namespace

Counters::Counters(std::string_view file) {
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
    std::string_view rest = bytes_from(file, header.first_entry);
    for (std::uint32_t index = 0; index < header.entry_count; ++index) {
        rest.remove_prefix(read_entry(rest));
    }
    if (!texts_.contains("tenure.collector")) {
        throw std::runtime_error{"is not Tenure's: for a JVM, use jstat"};
    }
}

std::size_t Counters::read_entry(std::string_view rest) {
    const auto header = leading_value<perf::EntryHeader>(rest);
    require_intact(header.entry_bytes >= sizeof header && header.entry_bytes <= rest.size());
    const std::string_view entry = rest.substr(0, header.entry_bytes);
    const std::string name = leading_text(bytes_from(entry, header.name_offset));
    const std::string_view value = bytes_from(entry, header.value_offset);
    if (header.type == perf::Type::number) {
        numbers_[name] = leading_value<std::uint64_t>(value);
    } else if (header.type == perf::Type::text) {
        texts_[name] = leading_text(value);
    }
    return entry.size();
}

std::uint64_t Counters::number(const std::string& name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? 0 : found->second;
}

std::string Counters::text(const std::string& name) const {
    const auto found = texts_.find(name);
    return found == texts_.end() ? "" : report::printable(found->second);
}

} // namespace tenure::process
