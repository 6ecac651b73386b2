// Fails unless the installed tenure::scan_native has operator new and exceptions scanned.
#include <tenure/heap.hpp>
#include <tenure/make.hpp>

#include <exception>
#include <vector>

namespace {

struct Box {
    long value;
};

[[gnu::noinline]] std::exception_ptr fill(std::vector<Box*>& boxes) {
    boxes.push_back(tenure::make<Box>(1));
    return std::make_exception_ptr(tenure::make<Box>(2));
}

} // namespace

int main() {
    tenure::Heap heap{"-Xmx16m"};
    std::vector<Box*> boxes;
    const std::exception_ptr thrown = fill(boxes);
    heap.collect(tenure::Stacks::ignore);
    for (int count = 0; count < 2'000'000; ++count) {
        tenure::make<Box>(-1);
    }
    try {
        std::rethrow_exception(thrown);
    } catch (const Box* box) {
        return boxes[0]->value == 1 && box->value == 2 ? 0 : 1;
    }
}
