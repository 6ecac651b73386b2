#pragma once

#include "config/flag_table.hpp"
#include "os/cgroups.hpp"

#include <string>

namespace tenure::detail {

/// All that resolve_config() reads besides its argument.
struct FakeMachine {
    std::string environment{};
    std::size_t memory = 16 * gb;
    unsigned processors = 4;
    os::GroupLimits container{};
    std::optional<std::size_t> spare_address_space{};
};

Config resolve(const Options& options, const FakeMachine& machine = {});
Config resolve(const std::string& flags, const FakeMachine& machine = {});

/// The message of the OptionError, or "accepted".
std::string refusal(const Options& options, const FakeMachine& machine = {});
std::string refusal(const std::string& flags, const FakeMachine& machine = {});

} // namespace tenure::detail
