// A correct program that makes the collectors meet all that Memcheck is wary of: uninitialised
// locals and padding, threads that a signal stops, and memory that is given back and reused.
#include <tenure/tenure.hpp>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace {

using namespace tenure;

struct Padded {
    char letter;
    long number;
};

struct Cell {
    Ref<Cell> next;
    Padded data;
    using Fields = tenure::Fields<Cell, &Cell::next>;
};

struct Owner {
    std::string text = std::string(100, 'x');
    using Fields = tenure::Fields<Owner>;
};

__attribute__((noinline)) Cell* make_cells(long count) {
    Cell* head = nullptr;
    for (long number = 1; number <= count; ++number) {
        Padded data;
        data.letter = 'a';
        data.number = number;
        asm volatile("" : : "r"(&data) : "memory");
        head = make<Cell>(head);
        std::memcpy(&head->data, &data, sizeof data);
    }
    return head;
}

bool has_cells(const Cell* head, long count) {
    for (; head != nullptr && head->data.number == count; head = head->next) {
        --count;
    }
    return count == 0;
}

bool is_zeroed(const Array<long>* array) {
    return std::ranges::all_of(*array, [](long element) { return element == 0; });
}

bool run(const std::string& collector) {
    Heap heap{collector + " -Xms1m -Xmx16m"};
    std::array<char, 4096> unwritten;
    asm volatile("" : : "r"(unwritten.data()) : "memory");

    const Root<Cell> rooted = make_cells(1000);
    const Cell* const local = make_cells(1000);
    const Weak<Cell>* const weak = make<Weak<Cell>>(rooted.get());
    bool right = true;
    // This thread waits outside a Blocking, so it is signalled.
    std::thread{[&] {
        const Attach attach{heap};
        for (int round = 0; round < 6; ++round) {
            right = right && has_cells(make_cells(30'000), 30'000);
            make<Owner>();
            static_cast<void>(intern(std::to_string(round)));
            round % 2 == 0 ? heap.collect_young() : heap.collect();
            right = right && is_zeroed(make_array<long>(200'000));
        }
    }}.join();
    heap.collect();
    heap.verify();
    return right && has_cells(rooted, 1000) && has_cells(local, 1000) && weak->get() == rooted;
}

} // namespace

int main(int count, char** /*arguments*/) {
    if (count > 1) {
        // After a scan, the thread's errors are reported again.
        Heap heap{"-Xmx4m"};
        heap.collect();
        const char* volatile freed = static_cast<char*>(std::calloc(1, 1));
        std::free(const_cast<char*>(freed));
        return *static_cast<const volatile char*>(freed); // NOLINT: the fault to be found
    }
    return std::ranges::all_of(collector_help(), [](const auto& help) { return run(help.flag); })
               ? 0
               : 1;
}
