#include <tenure/tenure.hpp>

#include <thread>

struct Node {
    tenure::Ref<Node> next;
    int value = 0;
    using Fields = tenure::Fields<Node, &Node::next>;
};

static bool refuses_a_bad_flag() {
    try {
        const tenure::Heap heap{"-XX:+NoSuchFlag"};
    } catch (const tenure::OptionError&) {
        return true;
    }
    return false;
}

int main() {
    tenure::Heap heap{"-Xmx16m"};
    const tenure::Root list{tenure::make<Node>()};
    std::thread{[&heap, list] {
        const tenure::Attach attach{heap};
        list->next = tenure::make<Node>(nullptr, 7);
    }}.join();
    heap.collect();
    heap.verify();
    return list->next->value == 7 && heap.stats().old_collections > 0 && refuses_a_bad_flag() ? 0
                                                                                              : 1;
}
