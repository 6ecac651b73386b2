// What tenure::scan_native costs: operator new beside the C library's malloc, and young pauses with
// and without a gigabyte of idle native data. Arguments are heap flags.
#include "paired_rounds.hpp"

#include <tenure/tenure.hpp>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <random>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

struct Scanned {
    static void* take(std::size_t bytes) { return ::operator new(bytes); }
    // It passes the size on, if the compiler can.
    static void give(void* memory, std::size_t bytes) {
        std::allocator<char>{}.deallocate(static_cast<char*>(memory), bytes);
    }
};

/// What the C++ library's own operators call, less the cost of that call.
struct Malloc {
    static void* take(std::size_t bytes) { return std::malloc(bytes); }
    static void give(void* memory, std::size_t /*bytes*/) { std::free(memory); }
};

constexpr std::size_t steps = 2'000'000;

/// Replaces one of `live` allocations at each step, and writes each cache line of the new one.
template <class Memory>
void replace(std::size_t live, std::size_t least_bytes, std::size_t most_bytes) {
    struct Piece {
        char* memory;
        std::size_t bytes;
    };
    std::vector<Piece> pieces(live, {nullptr, 0});
    std::uint64_t random = 1;
    for (std::size_t step = 0; step < steps; ++step) {
        random = random * 6364136223846793005 + 1442695040888963407;
        Piece& piece = pieces[(random >> 40) * live >> 24];
        Memory::give(piece.memory, piece.bytes);
        piece.bytes =
            least_bytes + ((random >> 16 & 0xFFFF) * (most_bytes - least_bytes + 1) >> 16);
        piece.memory = static_cast<char*>(Memory::take(piece.bytes));
        for (std::size_t offset = 0; offset < piece.bytes; offset += 64) {
            piece.memory[offset] = 1;
        }
        bench::use(piece.memory);
    }
    for (const Piece piece : pieces) {
        Memory::give(piece.memory, piece.bytes);
    }
}

struct Tree {
    tenure::Ref<Tree> left, right;
};

Tree* make_tree(int depth) {
    return depth == 0 ? tenure::make<Tree>()
                      : tenure::make<Tree>(make_tree(depth - 1), make_tree(depth - 1));
}

/// The median, in milliseconds, while a tree of 2 MB is rebuilt in each young collection.
double young_pause(const std::string& flags, std::size_t idle_bytes) {
    using Line = std::array<char, 200>;
    std::vector<std::unique_ptr<Line>> small(idle_bytes / 2 / (sizeof(Line) + 16));
    std::ranges::generate(small, [] { return std::make_unique<Line>(Line{'x'}); });
    const std::vector<char> large(idle_bytes / 2, 'x');
    tenure::Heap heap{flags};
    std::vector<double> pauses;
    tenure::Root<Tree> tree;
    for (int round = 0; round < 100; ++round) {
        tree = make_tree(15);
        const auto before = heap.stats().total_pause;
        heap.collect_young();
        pauses.push_back(
            std::chrono::duration<double, std::milli>{heap.stats().total_pause - before}.count());
    }
    bench::use(large.data());
    std::ranges::sort(pauses);
    return pauses[pauses.size() / 2];
}

/// In a new process, whose native memory has no past.
double young_pause_apart(const std::string& flags, std::size_t idle_bytes) {
    void* const shared =
        mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        *static_cast<double*>(shared) = young_pause(flags, idle_bytes);
        _exit(0);
    }
    if (int status = -1; child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        fmt::print(stderr, "The run with {} failed\n", flags);
        std::exit(1);
    }
    return *static_cast<double*>(shared);
}

void compare_pauses(const std::string& more_flags) {
    fmt::print("| Collector | Young pause, ms | With 1 GB idle | Ratio, median | Least | Most |\n"
               "| --- | --- | --- | --- | --- | --- |\n");
    for (const tenure::CollectorHelp& collector : tenure::collector_help()) {
        const std::string flags = collector.flag + " -Xms256m -Xmx256m" + more_flags;
        std::array<std::array<double, 3>, 3> columns{};
        for (std::size_t round = 0; round < 3; ++round) {
            columns[0][round] = young_pause_apart(flags, 0);
            columns[1][round] = young_pause_apart(flags, std::size_t{1} << 30);
            columns[2][round] = columns[1][round] / columns[0][round];
        }
        std::ranges::for_each(columns, std::ranges::sort);
        fmt::print("| {} | {:.3f} | {:.3f} | {:.2f} | {:.2f} | {:.2f} |\n", collector.name,
                   columns[0][1], columns[1][1], columns[2][1], columns[2][0], columns[2][2]);
    }
}

void compare_allocators() {
    bench::print_heading("malloc");
    struct Case {
        const char* name;
        std::size_t live, least_bytes, most_bytes;
    };
    for (const Case each : {Case{"32 bytes, one alive", 1, 32, 32},
                            {"16 to 256 bytes, 1,000 alive", 1000, 16, 256},
                            {"16 to 256 bytes, 500,000 alive", 500'000, 16, 256},
                            {"1 KB, one alive", 1, 1024, 1024},
                            {"1 to 8 KB, 1,000 alive", 1000, 1024, 8192}}) {
        bench::compare(
            each.name, steps,
            [&] { replace<Scanned>(each.live, each.least_bytes, each.most_bytes); },
            [&] { replace<Malloc>(each.live, each.least_bytes, each.most_bytes); });
    }
}

} // namespace

int main(int count, char** arguments) {
    std::string flags;
    for (int index = 1; index < count; ++index) {
        flags.append(" ").append(arguments[index]);
    }
    compare_pauses(flags);
    fmt::print("\n");
    compare_allocators();
}
