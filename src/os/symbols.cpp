#include "os/symbols.hpp"

#include <cxxabi.h>
#include <memory>

namespace tenure::detail::os {

std::optional<VariableNames::Variable> VariableNames::find(const Segment& segment,
                                                           Address address) {
    if (std::exchange(file_name_, segment.file) != segment.file) {
        file_.emplace(segment.file);
    }
    std::optional<Variable> found;
    file_->for_each_symbol(STT_OBJECT, [&](Span extent, const char* name) {
        if (extent.contains(address - segment.load_bias)) {
            found = {{extent.start + segment.load_bias, extent.end + segment.load_bias}, name};
        }
        return !found;
    });
    return found;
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
