#include "runtime/diagnostic_commands.hpp"

#include "config/flag_text.hpp"
#include "os/output.hpp"
#include "runtime/heap_state.hpp"

namespace tenure::detail {
namespace {

/// DisableExplicitGC is about the program's requests, not its operator's.
std::string collect_on_command(Heap& heap, std::string_view /*argument*/) {
    if (const CollectorDescriptor& collector = descriptor_of(heap.collector());
        !collector.collects()) {
        return "Not collected: " + std::string{collector.name} + " never collects\n";
    }
    const std::size_t before = heap.stats().used_bytes;
    HeapState::core_of(heap).collect(Scope::whole, Cause::explicit_request);
    return os::text("Collected: %zuK->%zuK\n", before / kb, heap.stats().used_bytes / kb);
}

std::string heap_info_on_command(Heap& heap, std::string_view /*argument*/) {
    const Stats stats = heap.stats();
    const std::string collector{descriptor_of(heap.collector()).name};
    std::string text =
        os::text("%s heap: used %zuK, committed %zuK, max %zuK\n", collector.c_str(),
                 stats.used_bytes / kb, stats.committed_bytes / kb, stats.max_bytes / kb);
    for (const auto& [name, space] : {std::pair{"eden", stats.use.eden},
                                      {"survivor", stats.use.survivor},
                                      {"old", stats.use.old}}) {
        text += os::text(" %-10s used %zuK, capacity %zuK\n", name, space.used / kb,
                         space.capacity / kb);
    }
    text +=
        os::text(" %-10s %zuK of regions, in old\n", "humongous", stats.use.humongous_bytes / kb);
    return text + os::text(" %-10s used %zuK\n", "metaspace", stats.use.metaspace_bytes / kb);
}

std::string histogram_on_command(Heap& heap, std::string_view /*argument*/) {
    std::string text = " num     #instances         #bytes  class name\n"
                       "----------------------------------------------\n";
    std::size_t rank = 0;
    std::size_t count = 0;
    std::size_t bytes = 0;
    for (const TypeUse& type : heap.histogram()) {
        text +=
            os::text("%4zu: %13zu %14zu  %s\n", ++rank, type.count, type.bytes, type.name.c_str());
        count += type.count;
        bytes += type.bytes;
    }
    return text + os::text("Total %13zu %14zu\n", count, bytes);
}

std::string dump_on_command(Heap& heap, std::string_view path) {
    heap.dump(path);
    return "Heap dump written to " + std::string{path} + '\n';
}

std::string profile_on_command(Heap& heap, std::string_view path) {
    return HeapState::profiler_of(heap).write_on_command(path);
}

std::string flags_on_command(Heap& heap, std::string_view /*argument*/) {
    return final_flags(HeapState::core_of(heap).config);
}

struct DiagnosticCommand {
    enum class File { refused, optional, required };

    std::string_view name;
    std::string (*run)(Heap&, std::string_view argument);
    File file = File::refused;
};

constexpr std::array<DiagnosticCommand, 6> diagnostic_commands{{
    {"GC.run", collect_on_command},
    {"GC.heap_info", heap_info_on_command},
    {"GC.class_histogram", histogram_on_command},
    {"GC.heap_dump", dump_on_command, DiagnosticCommand::File::required},
    {"GC.heap_profile", profile_on_command, DiagnosticCommand::File::optional},
    {"VM.flags", flags_on_command},
}};

} // namespace

std::string run_diagnostic_command(Heap& heap, std::string_view command,
                                   std::string_view argument) {
    for (const DiagnosticCommand& known : diagnostic_commands) {
        if (known.name != command) {
            continue;
        }
        using enum DiagnosticCommand::File;
        if (known.file == (argument.empty() ? required : refused)) {
            throw std::invalid_argument{std::string{command} +
                                        (argument.empty() ? " needs a file" : " takes no file")};
        }
        return known.run(heap, argument);
    }
    throw std::invalid_argument{"unknown command " + quoted_text(command)};
}

} // namespace tenure::detail
