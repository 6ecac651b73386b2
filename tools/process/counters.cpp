#include "process/counters.hpp"

#include "report/page.hpp"

namespace tenure::process {

std::uint64_t Counters::number(const std::string& name) const {
    const auto found = values_.numbers.find(name);
    return found == values_.numbers.end() ? 0 : found->second;
}

std::string Counters::text(const std::string& name) const {
    const auto found = values_.texts.find(name);
    return found == values_.texts.end() ? "" : report::printable(found->second);
}

} // namespace tenure::process
