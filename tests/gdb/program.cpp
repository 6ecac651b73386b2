// What test_gdb.py looks at. It stops in the callers of look().

#include <tenure/atomic_ref.hpp>
#include <tenure/attach.hpp>
#include <tenure/heap.hpp>
#include <tenure/interior_ref.hpp>
#include <tenure/ref.hpp>
#include <tenure/root.hpp>
#include <tenure/string.hpp>
#include <tenure/value.hpp>
#include <tenure/vector.hpp>

#include <atomic>
#include <cstdio>
#include <thread>

struct Node {
    int number = 0;
    tenure::Ref<Node> next{};
    tenure::Ref<tenure::String> name{};
    using Fields = tenure::Fields<Node, &Node::next, &Node::name>;
};

struct Sample {
    tenure::Ref<Node> ref, no_ref;
    tenure::AtomicRef<Node> atomic;
    tenure::Value object, negative, no_value;
    tenure::Ref<tenure::Array<short>> array;
    tenure::Vector<tenure::Ref<Node>> nodes;
    tenure::Vector<int> numbers, no_numbers;
    tenure::String text{std::string_view{"a\0\"b\"", 5}};
    tenure::String no_text;
    using Fields =
        tenure::Fields<Sample, &Sample::ref, &Sample::no_ref, &Sample::atomic, &Sample::object,
                       &Sample::negative, &Sample::no_value, &Sample::array, &Sample::nodes,
                       &Sample::numbers, &Sample::no_numbers, &Sample::text, &Sample::no_text>;
};

void look() {}

namespace {

void show_objects(tenure::Heap& heap) {
    Node* const first = tenure::make<Node>(1);
    Node* const second = tenure::make<Node>(2, first);
    first->next = second;
    first->name = tenure::make_string("Ada");

    auto* const sample = tenure::make<Sample>();
    sample->ref = first;
    sample->atomic.store(second);
    sample->object = first;
    sample->negative = tenure::Value::integer(tenure::Value::min_integer);
    sample->array = tenure::make_array<short>(3);
    (*sample->array)[1] = 7;
    sample->nodes.push_back(second);
    sample->nodes.push_back(nullptr);
    sample->numbers = {2, 3, 5};

    const tenure::Root<Node> root = first;
    const tenure::Root<Node> no_root;
    [[maybe_unused]] const tenure::Ref<Node> local = second;
    const tenure::Root<short> element = &(*sample->array)[1];
    [[maybe_unused]] const tenure::InteriorRef<short> part = element;
    look();

    heap.collect();
    // Reading one slot brings the thread's masks and that slot up to date, but no other slot.
    std::printf("first is %d\n", sample->ref->number);
    look();
}

/// The thread reaches no safepoint, so only the signal can stop it.
void collect_beside_a_spinning_thread(tenure::Heap& heap) {
    std::atomic<bool> spinning = false;
    std::thread spinner{[&] {
        const tenure::Attach attach{heap};
        const Node* const kept = tenure::make<Node>(42);
        spinning = true;
        while (spinning) {
        }
        std::printf("the thread kept %d\n", kept->number);
    }};
    while (!spinning) {
        std::this_thread::yield();
    }
    for (int round = 0; round < 3; ++round) {
        heap.collect();
    }
    spinning = false;
    spinner.join();
}

} // namespace

int main() {
    tenure::Heap heap{"-Xmx16m"};
    show_objects(heap);
    collect_beside_a_spinning_thread(heap);
}
