// A process for the tests to watch. It does what each line of its input says, and then echoes it.

#include <tenure/tenure.hpp>

#include <cstdlib>
#include <deque>
#include <fstream>
#include <iostream>
#include <sys/wait.h>
#include <unistd.h>

struct Parcel {
    tenure::Ref<Parcel> next;
    using Fields = tenure::Fields<Parcel, &Parcel::next>;
};

namespace {

struct FilledHeap {
    FilledHeap() {
        for (int count = 0; count < 10'000; ++count) {
            auto* const parcel = tenure::make<Parcel>();
            parcel->next = parcels.get();
            parcels = parcel;
        }
    }

    tenure::Heap heap;
    tenure::Root<Parcel> parcels;
};

/// Three scopes, which make 100 parcels each, and let one escape.
void run_scopes(FilledHeap& filled) {
    for (int scope = 0; scope < 3; ++scope) {
        tenure::scoped([&] {
            filled.parcels = tenure::make<Parcel>();
            for (int count = 1; count < 100; ++count) {
                static_cast<void>(tenure::make<Parcel>());
            }
        });
    }
}

void fork_a_child_that_exits() {
    const pid_t child = fork();
    if (child == 0) {
        std::exit(0);
    }
    waitpid(child, nullptr, 0);
}

} // namespace

int main() {
    std::deque<FilledHeap> heaps;
    for (std::string order; std::getline(std::cin, order); std::cout << order << std::endl) {
        if (order == "make") {
            heaps.emplace_back();
        } else if (order == "destroy") {
            heaps.pop_back();
        } else if (order == "young") {
            heaps.back().heap.collect_young();
        } else if (order == "collect") {
            heaps.back().heap.collect();
        } else if (order == "scopes") {
            run_scopes(heaps.back());
        } else if (order.starts_with("metrics ")) {
            std::ofstream{order.substr(order.find(' ') + 1)} << heaps.back().heap.metrics();
        } else if (order == "fork") {
            fork_a_child_that_exits();
        } else if (order == "exit") {
            std::exit(0);
        }
    }
    while (!heaps.empty()) {
        heaps.pop_back();
    }
}
