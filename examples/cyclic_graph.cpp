// The same ring of friends, with shared_ptr and with Tenure.

#include <tenure/tenure.hpp>

#include <iostream>
#include <memory>
#include <vector>

struct Counted {
    std::vector<std::shared_ptr<Counted>> friends;
};

struct Person {
    tenure::Vector<tenure::Ref<Person>> friends;
    using Fields = tenure::Fields<Person, &Person::friends>;
};

/// Returns one member. `make` is either library's way to make one.
template <class Make>
auto make_ring(Make make) {
    const auto first = make();
    auto last = first;
    for (int i = 1; i < 1000; ++i) {
        const auto next = make();
        last->friends.push_back(next);
        next->friends.push_back(last);
        last = next;
    }
    return first;
}

int main() {
    const std::weak_ptr<Counted> counted = make_ring([] { return std::make_shared<Counted>(); });
    std::cout << "shared_ptr " << (counted.expired() ? "freed" : "leaked") << " the ring\n";
    // prints: shared_ptr leaked the ring

    tenure::Heap heap;
    make_ring([] { return tenure::make<Person>(); });
    heap.collect(tenure::Stacks::ignore);
    std::cout << "Tenure kept " << heap.stats().used_bytes << " bytes\n";
    // prints: Tenure kept 0 bytes

    // Breaking the cycles is the only way to free the first ring.
    for (std::shared_ptr<Counted> member = counted.lock(), previous; member != nullptr;) {
        const auto friends = std::exchange(member->friends, {});
        previous = std::exchange(member, friends.back() != previous ? friends.back() : nullptr);
    }
}
