// A program that links tenure::scan_native.
#include "scanned.hpp"

#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <span>
#include <unordered_map>

namespace tenure::test {

std::array<Node*, 100> global_nodes;
/// Enough for its writes to be tracked.
std::array<Node*, 512 * kb> many_global_nodes;
thread_local std::array<Node*, 100> own_nodes;

namespace {

TENURE_SUITE(WholeProgram);

TEST_P(WholeProgram, StandardContainersAndFunctionsKeepPointersAndRefs) {
    Heap heap{flags("-Xmx32m -Xcheck:refs")};
    std::vector<Node*> vector(500);
    std::list<Ref<Node>> list(500);
    std::unordered_map<const Node*, long> by_address;
    fill_with_nodes(vector);
    fill_with_nodes(list);
    const auto function = out_of_line([&] {
        by_address[make_list(7)] = 7;
        return std::make_unique<std::function<bool()>>(
            [head = make_list(9)] { return is_list(head, 9); });
    });
    collect_without_stacks(heap);
    EXPECT_EQ(count_damaged(vector) + count_damaged(list), 0U);
    EXPECT_TRUE(is_list(by_address.begin()->first, 7));
    EXPECT_TRUE((*function)());
}

TEST_P(WholeProgram, GlobalsKeepPointers) {
    Heap heap{flags("-Xmx32m")};
    collect_without_stacks(heap);
    std::span middle = std::span{many_global_nodes}.subspan(200'000, 100);
    fill_with_nodes(global_nodes);
    fill_with_nodes(middle);
    collect_without_stacks(heap);
    EXPECT_EQ(count_damaged(global_nodes) + count_damaged(middle), 0U);

    const RootPath path = heap.why_alive(global_nodes[50]->next);
    EXPECT_EQ(path.start, RootPath::Start::global);
    EXPECT_EQ(path.text().rfind("the global tenure::test::global_nodes\n", 0), 0U) << path.text();
    global_nodes = {};
    std::ranges::fill(middle, nullptr);
}

TEST_P(WholeProgram, ThreadLocalsKeepPointers) {
    Heap heap{flags("-Xmx32m")};
    const auto check = [&] {
        fill_with_nodes(own_nodes);
        collect_without_stacks(heap);
        EXPECT_EQ(count_damaged(own_nodes), 0U);
        own_nodes = {};
    };
    check();
    attached_thread(heap, check);
}

TEST_P(WholeProgram, AThreadLocalThatAnotherThreadFillsKeepsPointers) {
    Heap heap{flags("-Xmx32m")};
    std::promise<std::array<Node*, 100>*> lent;
    std::promise<void> returned;
    const std::jthread lender = attached_thread(heap, [&] {
        const Blocking blocking;
        lent.set_value(&own_nodes);
        returned.get_future().wait();
    });
    auto& nodes = *lent.get_future().get();
    fill_with_nodes(nodes);
    collect_without_stacks(heap);
    EXPECT_EQ(count_damaged(nodes), 0U);
    returned.set_value();
}

template <class Container>
struct ContainerOwner {
    explicit ContainerOwner(std::atomic<int>& deaths) : mortal{deaths} {}
    Container numbers;
    Mortal mortal;
    using Fields = tenure::Fields<ContainerOwner>;
};

template <class Container>
void expect_owners_to_die(Heap& heap, void (*add)(Container&, int)) {
    std::atomic<int> deaths{0};
    std::vector<Container*> kept;
    out_of_line([&] {
        for (int size = 0; size < 100; ++size) {
            auto* const owner = make<ContainerOwner<Container>>(deaths);
            for (int number = 0; number < size; ++number) {
                add(owner->numbers, number * 37 % 101);
            }
            if (size % 10 == 1) {
                kept.push_back(&owner->numbers);
            }
        }
    });
    reclaim(heap);
    EXPECT_EQ(deaths, 90);
    std::vector<Container*>{}.swap(kept);
    reclaim(heap);
    EXPECT_EQ(deaths, 100);
}

TEST_P(WholeProgram, AContainersOwnNodesDoNotKeepItsOwnerAlive) {
    Heap heap{flags("-Xmx32m")};
    expect_owners_to_die<std::list<int>>(heap, [](auto& list, int key) { list.push_back(key); });
    expect_owners_to_die<std::map<int, int>>(heap, [](auto& map, int key) { map[key]; });
    expect_owners_to_die<std::unordered_map<int, int>>(heap, [](auto& map, int key) { map[key]; });
}

struct Session;
struct Connection {
    Session* session;
    Session* again;
};
struct Session {
    Session(Connection* own, std::atomic<int>& deaths) : first{own}, second{own}, mortal{deaths} {}
    Connection* first;
    Connection* second;
    Mortal mortal;
    using Fields = tenure::Fields<Session>;
};

TEST_P(WholeProgram, ANativeObjectKeepsAManagedOneThatPointsBackAtIt) {
    std::atomic<int> deaths{0};
    Heap heap{flags("-Xmx32m")};
    const auto connection = std::make_unique<Connection>();
    out_of_line(
        [&] { connection->again = connection->session = make<Session>(connection.get(), deaths); });
    reclaim(heap);
    EXPECT_EQ(deaths, 0);
}

TEST(OperatorNew, WorksInAChildThatWasForkedWhileOtherThreadsUsedIt) {
    const auto churn_memory = [] {
        std::vector<std::vector<char>> pieces;
        for (std::size_t count = 0; count < 2000; ++count) {
            pieces.emplace_back(count % 100 == 0 ? 40'000 : 16 + count % 3 * 1000, 'x');
        }
        return std::ranges::all_of(pieces, [](const auto& piece) { return piece[0] == 'x'; });
    };
    const std::jthread busy{[&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            churn_memory();
        }
    }};
    for (int round = 0; round < 100; ++round) {
        const pid_t child = fork();
        if (child == 0) {
            _exit(churn_memory() ? 0 : 1);
        }
        int status = -1;
        ASSERT_EQ(waitpid(child, &status, 0), child);
        ASSERT_EQ(status, 0);
    }
}

struct Complaint {
    const Node* about;
    const Mortal* by;
};

TEST_P(WholeProgram, AnExceptionKeepsPointersUntilItEnds) {
    std::atomic<int> deaths{0};
    Heap heap{flags("-Xmx32m")};
    std::array<std::exception_ptr, 2> kept;
    out_of_line([&] {
        kept[0] = std::make_exception_ptr(Complaint{make_list(5, 100), make<Mortal>(deaths)});
        try {
            throw Complaint{make_list(5, 100), make<Mortal>(deaths)};
        } catch (...) {
            kept[1] = std::current_exception();
        }
    });
    collect_without_stacks(heap);
    for (const std::exception_ptr& exception : kept) {
        try {
            std::rethrow_exception(exception);
        } catch (const Complaint& complaint) {
            EXPECT_TRUE(is_list(complaint.about, 5));
        }
    }
    EXPECT_EQ(deaths, 0);
    kept = {};
    reclaim(heap);
    EXPECT_EQ(deaths, 2);
}

TEST_P(WholeProgram, StableSortWorksOnRefs) {
    Heap heap{flags("-Xmx16m")};
    constexpr long count = 5000;
    const Root nodes = make<Vector<Ref<Node>>>();
    for (long index = 0; index < count; ++index) {
        const long value = index * 7919 % count;
        nodes->push_back(make<Node>(value, make<Node>(-value)));
    }
    std::size_t comparisons = 0;
    std::ranges::stable_sort(*nodes, [&](const Node* a, const Node* b) {
        if (++comparisons % 5000 == 0) {
            heap.collect_young();
            make_garbage(mb);
        }
        return a->value < b->value;
    });
    EXPECT_EQ(count_damaged(*nodes), 0U);
}

/// Erases its own address from a list when it dies.
struct Listed {
    explicit Listed(Address& own) : entry{own} { entry = address_of(this); }
    ~Listed() { entry = {}; }
    Listed(const Listed&) = delete;
    Listed& operator=(const Listed&) = delete;
    Address& entry;
    using Fields = tenure::Fields<Listed>;
};

/// The block that a path starts in, or else all globals.
std::vector<std::span<const std::uintptr_t>> memory_at_start_of(const RootPath& path) {
    using Word = std::uintptr_t;
    using Parts = std::vector<std::span<const Word>>;
    if (path.start == RootPath::Start::native_block) {
        const Word start = std::stoull(path.name.substr(path.name.find("0x")), nullptr, 16);
        const std::size_t bytes = std::stoull(path.name.substr(std::size("block of")));
        return {{reinterpret_cast<const Word*>(start), bytes / sizeof(Word)}};
    }
    Parts parts;
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t /*size*/, void* found) {
            for (const auto& segment : std::span{module->dlpi_phdr, module->dlpi_phnum}) {
                if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
                    const Word start = (module->dlpi_addr + segment.p_vaddr) & -sizeof(Word);
                    static_cast<Parts*>(found)->emplace_back(reinterpret_cast<const Word*>(start),
                                                             segment.p_memsz / sizeof(Word));
                }
            }
            return 0;
        },
        &parts);
    return parts;
}

/// With compressed references, half of any word may pass for one. The library's tables hold whole
/// words, plain or coloured.
__attribute__((no_sanitize("address"))) bool is_held_by_chance(const RootPath& path) {
    const std::uintptr_t start = path.steps.back().address;
    for (const auto part : memory_at_start_of(path)) {
        for (const std::uintptr_t word : part) {
            if (word - start <= sizeof(Listed) || (word >> 16) - start <= sizeof(Listed)) {
                return false;
            }
        }
    }
    return sizeof(Ref<Node>) == 4 &&
           (path.start == RootPath::Start::global || path.start == RootPath::Start::native_block);
}

TEST_P(WholeProgram, TheLibrarysOwnTablesKeepNothingAlive) {
    std::vector<Address> alive(200'000);
    Heap heap{flags("-Xmx32m")};
    attached_thread(heap, [&] {
        std::vector<Listed*> objects(alive.size());
        std::ranges::transform(alive, objects.begin(),
                               [](Address& entry) { return make<Listed>(entry); });
        const Synchronized lock{objects[0]};
        heap.collect();
    });
    reclaim(heap);
    for (const Address address : alive) {
        if (address != Address{}) {
            const RootPath path = heap.why_alive(pointer_to(address));
            ASSERT_TRUE(is_held_by_chance(path)) << path.text();
        }
    }
}

TEST(OperatorNew, KeepsTheStandardsPromises) {
    struct alignas(256) Aligned {};
    const auto aligned = std::make_unique<Aligned[]>(3);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(aligned.get()) % 256, 0U);
    const std::size_t too_much = std::size_t{1} << *opaque(std::make_unique<int>(60).get());
    EXPECT_EQ(::operator new(too_much, std::nothrow), nullptr);
    static int calls = 0;
    std::set_new_handler([] {
        ++calls;
        std::set_new_handler(nullptr);
    });
    EXPECT_THROW(opaque(::operator new(too_much)), std::bad_alloc);
    EXPECT_EQ(calls, 1);
    ::operator delete(opaque<void>(nullptr));
}

} // namespace
} // namespace tenure::test
