#include "fake_machine.hpp"

#include "os/machine.hpp"

#include <tenure/errors.hpp>

#include <cstdlib>

namespace tenure::detail {
namespace {

FakeMachine current;

} // namespace

std::size_t os::physical_memory() { return current.memory; }
unsigned os::available_processors() { return current.processors; }
os::GroupLimits os::container_limits() { return current.container; }
std::optional<std::size_t> os::spare_address_space() { return current.spare_address_space; }

Config resolve(const Options& options, const FakeMachine& machine) {
    current = machine;
    setenv("TENURE_OPTIONS", machine.environment.c_str(), 1);
    return resolve_config(options);
}

Config resolve(const std::string& flags, const FakeMachine& machine) {
    return resolve(Options{.flags = flags}, machine);
}

std::string refusal(const Options& options, const FakeMachine& machine) {
    try {
        resolve(options, machine);
    } catch (const OptionError& error) {
        return error.what();
    }
    return "accepted";
}

std::string refusal(const std::string& flags, const FakeMachine& machine) {
    return refusal(Options{.flags = flags}, machine);
}

} // namespace tenure::detail
