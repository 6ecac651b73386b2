#include "commands.hpp"
#include "process_commands.hpp"
#include "profile/profile_file.hpp"
#include "profile/report.hpp"
#include "report/log_page.hpp"
#include "workloads/arguments.hpp"

#include <tenure/errors.hpp>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace tenure::cli {
namespace {

constexpr const char* examples = "Examples:\n"
                                 "  tenure run binary-trees -XX:+UseSerialGC -Xmx1g -Xlog:gc\n"
                                 "  tenure run cache --live-mb 2048 --json\n"
                                 "  tenure compare gcbench --threads 2\n"
                                 "  tenure report gc.log -o report.html\n"
                                 "  tenure top 4711\n"
                                 "  tenure exec -Xlog:gc guile script.scm\n"
                                 "  tenure check -p build\n"
                                 "  tenure run splay --help";

/// To CLI11, a heap flag is a short option followed by its value.
void add_heap_flags(CLI::App& command, const std::string& prefix, const std::string& meaning,
                    Request& request) {
    command.add_option(prefix)
        ->description(meaning)
        ->type_name("...")
        ->option_text("...")
        ->take_all()
        ->trigger_on_parse() // in the order given, since a later flag wins
        ->each([prefix, &request](const std::string& rest) {
            request.heap_flags.push_back(prefix + rest);
        });
}

/// The options of a JVM's launcher, such as -server, -Dname=value, -ea and --add-opens. The heap
/// knows them, and says which it ignores.
void add_launcher_options(CLI::App& command, Request& request) {
    for (const char* const prefix : {"-D", "-a", "-c", "-d", "-e", "-j", "-n", "-s"}) {
        add_heap_flags(command, prefix, "", request);
        command.get_option(prefix)->group("");
    }
    for (const std::string name : {"--add-exports", "--add-modules", "--add-opens", "--add-reads",
                                   "--enable-native-access", "--illegal-access"}) {
        command.add_option(name)->group("")->take_all()->trigger_on_parse()->each(
            [name, &request](const std::string& value) {
                request.heap_flags.push_back(name + "=" + value);
            });
    }
}

CLI::App& add_measuring_command(CLI::App& app, const std::string& name, const std::string& summary,
                                Request& request) {
    CLI::App& command = *app.add_subcommand(name, summary);
    command.formatter(std::make_shared<CLI::Formatter>());
    command.get_formatter()->label("SUBCOMMAND", "WORKLOAD");
    add_heap_flags(command, "-X", "A heap flag, such as -Xmx1g: see 'tenure flags'", request);
    add_heap_flags(command, "-v", "The heap flag -verbose:gc", request);
    add_launcher_options(command, request);
    command.add_flag("--json", request.json, "Print JSON instead of a table");
    command.add_flag("--no-hiccups", request.no_hiccups, "Run without the hiccup meter's thread");
    command.add_flag("--default-heap", request.default_heap,
                     "Let the heap size itself, as it does in a program that gives no flags");
    workloads::add_workload_arguments(command, request.settings);
    return command;
}

CLI::App& add_exec_command(CLI::App& app, Request& request) {
    CLI::App& command =
        *app.add_subcommand("exec", "Run a program that uses Boehm's libgc on Tenure instead");
    add_heap_flags(command, "-X", "A heap flag, such as -Xmx1g, added to TENURE_OPTIONS", request);
    add_heap_flags(command, "-v", "The heap flag -verbose:gc", request);
    // Only for the help: the parser never sees these words.
    command.add_option("PROGRAM", "The program and its arguments, passed on untouched")
        ->option_text("[ARGS...]")
        ->check([](const std::string& word) { return "unexpected '" + word + "'"; });
    return command;
}

std::string refuse_empty_name(const std::string& name) {
    return name.empty() ? "the name is empty" : "";
}

void add_page_option(CLI::App& command, std::string& path) {
    command.add_option("-o,--output", path, "Also write an HTML page with charts")
        ->type_name("FILE")
        ->check(refuse_empty_name);
}

/// The arguments that follow `compare`, as those of `run`, which writes no page.
std::vector<std::string> as_run_arguments(char** first, char** last) {
    std::vector<std::string> arguments{"run"};
    for (; first < last; ++first) {
        const std::string_view argument = *first;
        if (argument == "-o" || argument == "--output") {
            ++first;
        } else if (!argument.starts_with("-o") && !argument.starts_with("--output=")) {
            arguments.emplace_back(argument);
        }
    }
    return arguments;
}

void report_on_logs(const std::vector<std::string>& logs, const std::string& page_path) {
    if (!page_path.empty()) {
        report::check_page_path(page_path, logs);
    }
    const report::Page page = report::page_of_logs(logs);
    // First, because a reader that closes the pipe early ends this process.
    if (!page_path.empty()) {
        report::write_page(page, page_path);
    }
    report::print_page(page);
}

void report_on(const std::vector<std::string>& files, const std::string& base,
               const std::string& page_path) {
    if (base.empty() && std::ranges::none_of(files, profile::is_profile)) {
        report_on_logs(files, page_path);
    } else if (files.size() == 1) {
        profile::report_on(files.front(), base, page_path);
    } else {
        throw CLI::ValidationError{"give one profile at a time, or compare two: NEW --base OLD"};
    }
}

ExitStatus dispatch(int argc, char** argv) {
    if (argc > 1 && std::string_view{argv[1]} == "check") {
        check(argv + 2);
    }
    CLI::App app{"Runs workloads on Tenure's garbage collectors, measures them, and reads GC logs.",
                 "tenure"};
    app.set_version_flag("--version", "tenure " TENURE_VERSION);
    app.footer(examples);
    app.require_subcommand(0, 1);

    Request request;
    bool markdown = false;
    const CLI::App& run_command =
        add_measuring_command(app, "run", "Run a workload on one collector", request);
    CLI::App& compare_command = add_measuring_command(
        app, "compare", "Run a workload on every collector, and show them side by side", request);
    add_page_option(compare_command, request.page_path);
    std::vector<std::string> files;
    std::string base;
    CLI::App& report_command =
        *app.add_subcommand("report", "Summarise a GC log of Tenure's or HotSpot's, or a profile");
    report_command
        .add_option("INPUT", files, "A log, its rotated files, - for standard input, or a profile")
        ->type_name("FILE")
        ->required();
    report_command.add_option("--base", base, "An earlier allocation profile to compare with")
        ->type_name("FILE")
        ->check(refuse_empty_name);
    add_page_option(report_command, request.page_path);
    ProcessCommands process_commands{app};
    const CLI::App& exec_command = add_exec_command(app, request);
    // Only for the help.
    app.add_subcommand("check", "Find pointers in C++ source that no collector would see");
    CLI::App& flags_command = *app.add_subcommand("flags", "List the heap flags");
    flags_command.add_flag("--markdown", markdown, "Print the list as a Markdown page");

    const int own_arguments = count_own_arguments(argc, argv);
    try {
        app.parse(own_arguments, argv);
    } catch (const CLI::Success& help_or_version) {
        app.exit(help_or_version);
        return success;
    }

    if (run_command) {
        run(request);
    } else if (compare_command) {
        char** const name = std::find(argv + 1, argv + argc, compare_command.get_name());
        return compare(request, as_run_arguments(name + 1, argv + argc));
    } else if (report_command) {
        report_on(files, base, request.page_path);
    } else if (process_commands.is_chosen()) {
        process_commands.run();
    } else if (exec_command) {
        exec(request.heap_flags, argv + own_arguments);
    } else if (flags_command && markdown) {
        print_flags_as_markdown();
    } else if (flags_command) {
        print_flags();
    } else {
        fmt::print(stderr, "{}", app.help());
        return bad_usage;
    }
    return success;
}

ExitStatus complain(ExitStatus status, const char* cause, const char* advice = "") {
    constexpr const char* name = "tenure: ";
    const bool named = std::string_view{cause}.starts_with(name); // as some of the library's are
    std::fprintf(stderr, "%s%s\n%s", named ? "" : name, cause, advice);
    return status;
}

} // namespace
} // namespace tenure::cli

int main(int argc, char** argv) {
    using namespace tenure::cli;
    try {
        const ExitStatus status = dispatch(argc, argv);
        return std::fflush(stdout) == 0 ? status : complain(failure, "cannot write the output");
    } catch (const CLI::ParseError& error) {
        return complain(bad_usage, error.what(), "Add --help to see the options.\n");
    } catch (const CannotExec& error) {
        return complain(error.status, error.what());
    } catch (const tenure::OptionError& error) {
        return complain(bad_usage, error.what());
    } catch (const tenure::OutOfMemory& error) {
        return complain(failure, error.what(), "Raise -Xmx, or make the workload smaller.\n");
    } catch (const std::exception& error) {
        return complain(failure, error.what());
    }
}
