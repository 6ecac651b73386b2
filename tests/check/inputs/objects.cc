#include <tenure/tenure.hpp>

#include "common.hpp"

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>

struct Leaf {
    long value;
};
using LeafPointer = Leaf*;

struct Pair {
    Leaf* first;
};

struct Members {
    Leaf* raw;                         // always: pointer-in-object
    LeafPointer aliased[2];            // always: pointer-in-object
    Leaf& reference;                   // always: pointer-in-object
    std::span<Leaf> leaves;            // always: pointer-in-object
    Pair nested;                       // always: pointer-in-object
    tenure::Vector<Leaf*> pointers;    // always: pointer-in-object
    tenure::Set<int>::iterator at;     // always: pointer-in-object
    Root<Leaf> root;                   // always: root-in-object
    std::vector<Root<Leaf>> roots;     // always: root-in-object
    std::function<void()> callback;    // always: function-in-object
    std::vector<Ref<Leaf>> refs;       // unless net: ref-outside-heap
    Ref<Leaf> forgotten;               // always: missing-field
    tenure::Optional<Ref<Leaf>> maybe; // always: missing-field
    Ref<Leaf> listed;
    Native* native;
    std::string text;
    std::vector<int> numbers;
    tenure::Function<void()> managed_callback;
    using Fields =
        tenure::Fields<Members, &Members::listed, &Members::pointers, &Members::managed_callback>;
};

std::string_view trimmed(std::string_view text) { return text.substr(1); }

struct Token {
    std::string_view text; // always: pointer-in-object
    std::string_view literal;
    int* counter; // always: pointer-in-object
};

class Word {
    const char* start_; // always: pointer-in-object

public:
    explicit Word(const char* start) : start_{start} {}
};

struct Cursor {
    char buffer[8];
    char* at = buffer;
};
template <>
inline constexpr bool tenure::immovable<Cursor> = true;

template <class F>
struct Closure {
    F callable; // always: pointer-in-object
};

void fill(tenure::String* source, Node* node) {
    Token* token = make<Token>(trimmed(source->view()), trimmed("literal"));
    token->counter = &node->value;
    make<Word>(source->view().data());
    make<Cursor>();
    const auto read = [node] { return node->value; };
    make<Closure<decltype(read)>>(read);
    tenure::make_array<Node*>(1);        // always: pointer-in-object
    make<tenure::HashMap<int, Node*>>(); // always: pointer-in-object
    make<tenure::HashMap<std::string, Ref<Node>>>();
    tenure::make_array<Native*>(1);
}

// It stays on the stack, where anything goes.
struct Walker {
    Ref<Node> start;
    Node* at;
    Root<Node> root;
};
void walk(std::vector<Walker*>& walkers) {
    Walker walker{};
    std::vector<Walker*> others = walkers;
}

struct Entity {
    virtual void tick() {}
    Ref<Node> home;
    using Fields = tenure::Fields<Entity, &Entity::home>;
};
struct Listener {
    virtual void notify() {}
};
struct Labelled {
    Ref<tenure::String> label;
};
struct Player : Entity, Listener {
    using Fields = Entity::Fields::extend<Player>;
};
struct Sign : Entity, Labelled {
    using Fields = Entity::Fields::extend<Sign>; // always: missing-field
};
struct Button : Entity, Labelled {
    using Fields = tenure::Fields<Button>::with_bases<Entity, Labelled>;
};
struct Edge {
    Ref<Node> from;
    Ref<Node> to; // always: missing-field
};
template <>
struct tenure::FieldsOf<Edge> : tenure::Fields<Edge, &Edge::from> {};

struct Bus {
    Ref<Listener> listener;
    Ref<Entity> entity;
    tenure::InteriorRef<Listener> interior;
    tenure::Vector<Ref<Listener>> all;
};

void subscribe(Bus* bus, const Root<Player>& player) {
    bus->listener = make<Player>(); // always: base-offset
    bus->all.push_back(player);     // always: base-offset
    bus->all.emplace_back(player);  // always: base-offset
    make<Bus>(player);              // always: base-offset
    Listener* converted = make<Player>();
    bus->listener = converted; // always: base-offset
    bus->entity = player;
    bus->interior = player;
}

void overwrite(Node* node, Node* other, tenure::Array<Ref<Node>>& refs) {
    std::construct_at(&node->next, other);  // always: overwritten-ref
    new (node) Node{};                      // always: overwritten-ref
    std::memcpy(node, other, sizeof(Node)); // always: overwritten-ref
    std::memset(refs.data(), 0, 8);         // always: overwritten-ref
    std::memcpy(&node->value, &other->value, sizeof(int));
    alignas(Node) char bytes[sizeof(Node)];
    new (bytes) Node{};
}

void sort(tenure::Vector<Ref<Node>>& v, tenure::Deque<Node>& d, std::vector<Root<Node>>& roots) {
    const auto less = [](Node* a, Node* b) { return a->value < b->value; };
    const auto is_set = [](const Node& node) { return node.value != 0; };
    std::stable_sort(v.begin(), v.end(), less);            // unless net: parking-algorithm
    std::ranges::stable_sort(v, less);                     // unless net: parking-algorithm
    std::stable_partition(d.begin(), d.end(), is_set);     // unless net: parking-algorithm
    std::inplace_merge(v.begin(), v.end(), v.end(), less); // unless net: parking-algorithm
    std::sort(v.begin(), v.end(), less);
    tenure::stable_sort(v, less);
    std::stable_sort(roots.begin(), roots.end(), less);
}
