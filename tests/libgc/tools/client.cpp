// A Boehm program for the tools to look at. Like one that links libgccpp, it has its own operator
// new. It works, says so, and ends when its input does.
#include <gc/gc.h>

#include <cstdio>
#include <new>

void* operator new(std::size_t bytes) { return GC_malloc_uncollectable(bytes); }
void operator delete(void* memory) noexcept { GC_free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { GC_free(memory); }

namespace {

struct Cell {
    Cell* next;
};

} // namespace

int main() {
    constexpr int lists = 1000;
    auto* const heads = new Cell* [lists] {};
    for (int count = 0; count < 6'000'000; ++count) {
        auto* const cell = static_cast<Cell*>(GC_malloc(sizeof(Cell)));
        if (cell == nullptr) {
            return 3;
        }
        if (count % 8 == 0) {
            cell->next = heads[count / 8 % lists];
            heads[count / 8 % lists] = cell;
        }
    }
    GC_gcollect();
    std::printf("collections %lu\n", GC_get_gc_no());
    std::fflush(stdout);
    while (std::getchar() != EOF) {
    }
    delete[] heads;
}
