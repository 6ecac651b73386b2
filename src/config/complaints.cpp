#include "config/complaints.hpp"

#include "config/conflicts.hpp"
#include "config/flag_text.hpp"
#include "config/stop_signal.hpp"

#include <tenure/errors.hpp>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

namespace tenure::detail {

void check_settings(Settings& settings, Config& config) {
    std::vector<std::string> faults = settings.faults();
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (const OptionError& error) {
            faults.emplace_back(error.what());
        }
    };
    attempt([&] { check_stop_signal(settings); });
    attempt([&] { config.collector = choose_collector(settings, config.collector); });
    if (!config.descriptor().collects()) {
        drop_unused_settings(settings, config);
    }
    std::ranges::move(broken_orders(settings), std::back_inserter(faults));
    if (faults.size() == 1) {
        throw OptionError{faults.front()};
    }
    if (!faults.empty()) {
        std::string message = "the flags have " + std::to_string(faults.size()) + " errors:";
        for (const std::string& fault : faults) {
            message += "\n  " + fault;
        }
        throw OptionError{message};
    }
}

void note_obeyed_and_ignored(const Settings& settings, Config& config) {
    for (std::string_view last; const Setting& setting : settings.all()) {
        if (std::exchange(last, setting.word) != setting.word) {
            config.command_line += ' ' + printable_text(setting.word);
        }
    }
    std::string list;
    for (std::set<std::string_view> seen; const std::string& option : config.ignored_options) {
        if (seen.insert(option).second) {
            list += (list.empty() ? "" : ", ") + quoted_text(option);
        }
    }
    if (!list.empty()) {
        config.warnings.push_back("ignoring JVM options that have no counterpart here: " + list);
    }
}

} // namespace tenure::detail
