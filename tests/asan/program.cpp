// A user's program: only this file is built with AddressSanitizer. Each scenario runs in a child
// process under each collector, and must draw the expected report or none.

#include <tenure/tenure.hpp>

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

extern "C" const char* __asan_default_options() {
    return "detect_stack_use_after_return=1:symbolize=0";
}

namespace {

using namespace tenure;

struct Node {
    long value = 0;
    Ref<Node> next{};
    using Fields = tenure::Fields<Node, &Node::next>;
};

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "not true: %s\n", what);
        std::_Exit(1);
    }
}

/// No collector looks at a global.
const volatile long* volatile hidden = nullptr;

void use_hidden() {
    std::fputs("using it now\n", stderr);
    require(*hidden == 0, "the use is reported");
}

void use_after_moving(const std::string& flag) {
    Heap heap{flag + " -Xmx16m"};
    const Root node = make<Node>(1);
    hidden = &node->value;
    heap.collect_young(Stacks::ignore);
    require(hidden != &node->value, "the object moves");
    use_hidden();
}

/// Its first field is where the link of a hole goes.
void use_after_dying_between_live_ones(const std::string& flag) {
    Heap heap{flag + " -Xmx16m"};
    const Root before = make_pinned<Node>();
    hidden = &make_pinned<Node>(1)->value;
    const Root after = make_pinned<Node>();
    heap.collect(Stacks::ignore);
    use_hidden();
}

void use_after_a_humongous_one_dies(const std::string& flag) {
    Heap heap{flag + " -Xmx16m"};
    hidden = &make_array<long>(100'000)->at(99'999);
    heap.collect(Stacks::ignore);
    use_hidden();
}

void use_after_compaction(const std::string& flag) {
    Heap heap{flag + " -Xmx16m"};
    std::vector<Root<Node>> nodes(100);
    for (Root<Node>& node : nodes) {
        node = make<Node>(1);
    }
    heap.collect(Stacks::ignore);
    heap.collect(Stacks::ignore);
    hidden = &nodes[50]->value;
    nodes.resize(1);
    heap.collect(Stacks::ignore);
    use_hidden();
}

__attribute__((noinline)) void fill_local(std::array<Node*, 4>& local) {
    local.back() = make<Node>(7);
}

void locals_on_fake_stacks(const std::string& flag) {
    Heap heap{flag + " -Xmx16m"};
    std::array<Node*, 4> local{};
    require(__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), &local, nullptr,
                                         nullptr) != nullptr,
            "the local is on a fake stack");
    fill_local(local);
    std::thread{[&] { heap.collect(); }}.join();
    heap.collect();
    require(local.back()->value == 7, "the local pins its target");
}

/// Fills the heap until it throws, again and again, so that objects slide and holes are refilled.
void a_crowded_heap(const std::string& flags) {
    Heap heap{flags + " -Xmx2m -XX:+VerifyAfterGC"};
    std::vector<Root<Array<char>>> blocks;
    for (std::size_t round = 0; round < 3; ++round) {
        try {
            for (std::size_t i = round;; ++i) {
                make_pinned<Node>();
                make_array<char>(i % 300);
                blocks.emplace_back(make_array<char>(i % 500 == 9 ? 40'000 : i * 37 % 900 + 1));
                std::memset(blocks.back()->data(), 'x', blocks.back()->size());
            }
        } catch (const OutOfMemory&) {
            std::size_t index = 0;
            std::erase_if(blocks, [&](const auto& /*block*/) { return ++index % 4 == 0; });
        }
    }
    for (const Root<Array<char>>& block : blocks) {
        const std::string_view text{block->data(), block->size()};
        require(text.find_first_not_of('x') == std::string_view::npos, "the data is whole");
    }
}

void a_crowded_heap_under_stress(const std::string& flag) {
    a_crowded_heap(flag + " -XX:GCStressInterval=2000");
}

/// Poisoning or searching all of such a reservation would take gigabytes.
constexpr const char* vast_heap = detail::compressed_refs ? " -Xmx16g" : " -Xmx128g";

void addresses_of_a_destroyed_heap(const std::string& flag) {
    void* page = nullptr;
    {
        Heap heap{flag + vast_heap};
        page = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(make<Node>()) & ~0xFFFFUL);
        heap.collect(Stacks::ignore);
        require(__asan_region_is_poisoned(page, 4096) != nullptr, "free memory is poisoned");
    }
    require(mmap(page, 4096, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == page,
            "the addresses are free");
    std::memset(page, 1, 4096);
}

struct Owner {
    std::string text = std::string(100, 'x');
    using Fields = tenure::Fields<Owner>;
};

/// On a thread of its own, whose stack is gone by the time of the check.
template <class Work>
void check_leaks_after(Heap& heap, Work work) {
    std::thread{[&] {
        const Attach attach{heap};
        work();
    }}.join();
    heap.collect(Stacks::ignore);
    require(__lsan_do_recoverable_leak_check() == 0, "nothing has leaked");
}

void malloc_memory_of_live_objects(const std::string& flag) {
    Heap heap{flag + vast_heap};
    std::vector<Root<void>> live;
    check_leaks_after(heap, [&] {
        live.emplace_back(make<Owner>());
        // The rest lie beyond the part of the heap that the leak checker is given at first.
        live.emplace_back(make_array<char>(65 << 20));
        live.emplace_back(make<void*>(std::malloc(10)));
        register_finalizer(live.back(), [owner = Owner{}](void* /*dead*/) {});
    });
}

void malloc_memory_of_a_dead_object(const std::string& flag) {
    Heap heap{flag + " -Xmx16m"};
    check_leaks_after(heap, [] { make<void*>(std::malloc(12345)); });
}

struct Scenario {
    const char* name;
    void (*run)(const std::string& flag);
    std::vector<std::string_view> report; ///< its parts; none if the scenario must succeed
};

bool passes(const Scenario& scenario, const CollectorHelp& collector) {
    std::FILE* const log = std::tmpfile();
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(log), STDERR_FILENO);
        scenario.run(collector.flag);
        std::_Exit(0);
    }
    int status = 0;
    require(child > 0 && waitpid(child, &status, 0) == child, "the child runs");
    std::string said(8192, '\0');
    std::rewind(log);
    said.resize(std::fread(said.data(), 1, said.size(), log));
    std::fclose(log);

    bool passed = (status == 0) == scenario.report.empty();
    for (const std::string_view part : scenario.report) {
        passed = passed && said.find(part) != std::string::npos;
    }
    if (!passed) {
        std::fprintf(stderr, "FAILED: %s, %s\n%s\n", scenario.name, collector.flag.c_str(),
                     said.c_str());
    }
    return passed;
}

} // namespace

int main() {
    const std::vector<std::string_view> poison{"using it now", "use-after-poison"};
    const std::vector<Scenario> scenarios{
        {"a moved object", use_after_moving, poison},
        {"a dead object between live ones", use_after_dying_between_live_ones, poison},
        {"a dead humongous object", use_after_a_humongous_one_dies, poison},
        {"a dead old object", use_after_compaction, poison},
        {"fake stacks", locals_on_fake_stacks, {}},
        {"a crowded heap", a_crowded_heap, {}},
        {"a crowded heap under stress", a_crowded_heap_under_stress, {}},
        {"a destroyed heap", addresses_of_a_destroyed_heap, {}},
        {"no leak", malloc_memory_of_live_objects, {}},
        {"a leak", malloc_memory_of_a_dead_object, {"Direct leak of 12345 byte"}}};
    bool passed = true;
    for (const CollectorHelp& collector : collector_help()) {
        for (const Scenario& scenario : scenarios) {
            passed = passes(scenario, collector) && passed;
        }
    }
    return passed ? 0 : 1;
}
