#include "process_commands.hpp"

#include "process/commands.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <charconv>
#include <limits>

namespace tenure::cli {
namespace {

/// CLI::Range would let NaN through, and read 010 as octal.
template <class Number>
CLI::Validator decimal_within(Number least, Number most) {
    const auto check = [=](std::string& text) -> std::string {
        Number value{};
        const char* const end = text.data() + text.size();
        if (std::from_chars(text.data(), end, value).ptr != end ||
            !(value >= least && value <= most)) {
            return fmt::format("{:?} is not a number from {} to {}", text, least, most);
        }
        text = fmt::to_string(value);
        return "";
    };
    return {check, ""};
}

} // namespace

ProcessCommands::ProcessCommands(CLI::App& app)
    : ps_{*app.add_subcommand("ps", "List your processes that run with -XX:+UsePerfData")},
      top_{*app.add_subcommand("top", "Watch the heap of one of them; q leaves")},
      metrics_{*app.add_subcommand("metrics", "Print the counters of one for Prometheus")},
      cmd_{*app.add_subcommand("cmd", "Send a command to one with -XX:+StartAttachListener")} {
    const CLI::Validator positive = decimal_within(1, std::numeric_limits<int>::max());
    for (CLI::App* const command : {&top_, &metrics_, &cmd_}) {
        command->add_option("PID", process_, "The process's id")->required()->transform(positive);
    }
    top_.add_option("-d,--interval", interval_, "The time between frames; default 1")
        ->type_name("SECONDS")
        ->transform(decimal_within(0.05, 3600.0));
    top_.add_option("-n,--frames", frames_, "Print this many frames as plain text, and end")
        ->transform(positive);
    cmd_.add_option("COMMAND", command_, "What the process is to do")
        ->required()
        ->check(CLI::IsMember({"GC.run", "GC.heap_info", "GC.class_histogram", "GC.heap_dump",
                               "GC.heap_profile", "VM.flags"}));
    cmd_.add_option("FILE", file_, "Where GC.heap_dump or GC.heap_profile writes");
    cmd_.add_option("--timeout", timeout_, "How long to wait for the answer; default 300")
        ->type_name("SECONDS")
        ->transform(decimal_within(0.05, 86400.0));
}

bool ProcessCommands::is_chosen() const { return ps_ || top_ || metrics_ || cmd_; }

void ProcessCommands::run() const {
    if (ps_) {
        process::list_processes();
    } else if (top_) {
        process::show_top(process_, process::Seconds{interval_}, frames_);
    } else if (metrics_) {
        process::print_metrics(process_);
    } else if (command_ != "GC.heap_profile" && (command_ == "GC.heap_dump") == file_.empty()) {
        throw CLI::ValidationError{command_ + (file_.empty() ? " needs a FILE" : " takes no FILE")};
    } else {
        process::send_command(process_, command_, file_, process::Seconds{timeout_});
    }
}

} // namespace tenure::cli
