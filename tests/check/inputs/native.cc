#include <tenure/tenure.hpp>

#include "common.hpp"

#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <string>

struct Device {
    char buffer[64];
};

Node* global;                  // unless net: pointer-in-global
thread_local Node* per_thread; // unless net: pointer-in-global
Ref<Node> global_ref;          // unless net: ref-outside-heap
tenure::Vector<int> numbers;   // unless net: ref-outside-heap
std::string_view last_word;    // unless net: pointer-in-global
void* user_data;               // unless net: pointer-in-global
std::string_view title = "literal";
std::string copied;
Root<Node> global_root;
Native* native;
Device* device;

void set_globals(tenure::String* word, Node* node) {
    static std::optional<Node*> cached; // unless net: pointer-in-global
    last_word = word->view();
    copied = word->view();
    user_data = node;
    device = tenure::make_pinned<Device>();
    title = "another";
}

template <class T>
using List = std::vector<T>;

template <class T>
struct Registry {
    std::vector<T*> entries; // unless net: pointer-in-container
};

template <class T>
struct NativeRegistry {
    std::vector<T*> entries;
};

template <class T>
void collect(T* first) {
    std::vector<T*> all{first}; // unless net: pointer-in-container
}

struct Entry {
    Node* node;
};

template <class T>
using Scanned = std::vector<T, tenure::scanned_allocator<T>>;

void containers(Node* node, tenure::String* word, tenure::Vector<int>& managed) {
    List<Node*> aliased;                             // unless net: pointer-in-container
    std::map<int, const Node*> by_number;            // unless net: pointer-in-container
    std::queue<Node*> queue;                         // unless net: pointer-in-container
    std::vector<Entry> entries;                      // unless net: pointer-in-container
    std::vector<std::reference_wrapper<Node>> links; // unless net: pointer-in-container
    std::vector<std::string_view> words;             // unless net: pointer-in-container
    std::vector<int*> positions;                     // unless net: pointer-in-container
    std::vector<Ref<Node>> refs;                     // unless net: ref-outside-heap
    std::vector<tenure::Value> values;               // unless net: ref-outside-heap
    Scanned<std::vector<Node*>> nested;              // unless net: pointer-in-container
    words.push_back(word->view());
    positions.push_back(managed.begin());
    Registry<Node> registry;
    NativeRegistry<Native> natives;
    collect(node);

    std::vector<std::string_view> literals;
    literals.push_back("literal");
    std::vector<std::string> copies;
    copies.emplace_back(word->view());
    std::vector<Root<Node>> roots;
    std::vector<std::shared_ptr<Node>> shared{tenure::to_shared(node)};
    Scanned<Node*> scanned;
    Scanned<Ref<Node>> scanned_refs;
    std::queue<Node*, std::deque<Node*, tenure::scanned_allocator<Node*>>> scanned_queue;
    std::array<Node*, 2> on_stack{};
    std::pair<Ref<Node>, Node*> both;
}

void gather(Node* node, std::vector<const int*>& out) { out.push_back(&node->value); }

std::vector<Node*> indirectly(Node* node, tenure::String* word, tenure::Array<int>& array) {
    std::vector<const int*> gathered;       // unless net: pointer-in-container
    std::vector<int*> listed{&node->value}; // unless net: pointer-in-container
    std::vector<std::span<int>> spans;      // unless net: pointer-in-container
    std::map<std::string, const char*> labels;
    gather(node, gathered);
    spans.emplace_back(array);
    labels.emplace(word->view(), "literal");
    return {node}; // unless net: pointer-in-container
}

// Not Tenure's own, for all their names.
namespace tenure::mine {
struct Value {};
int make();
std::vector<Value> values(make());
} // namespace tenure::mine

struct Failure {
    Node* where;
};
struct Message {
    std::string_view text;
};
struct RootedFailure {
    Root<Node> where;
};

void exceptions(Node* node, tenure::String* word) {
    throw Failure{node};                    // unless net: pointer-in-exception
    throw node;                             // unless net: pointer-in-exception
    throw Message{word->view()};            // unless net: pointer-in-exception
    std::make_exception_ptr(Failure{node}); // unless net: pointer-in-exception
    throw node->next;                       // unless net: ref-outside-heap
    throw Message{"literal"};
    throw RootedFailure{node};
}

void allocations(Node* node) {
    new Entry{node};                          // unless net: pointer-in-native-memory
    new Node;                                 // unless net: ref-outside-heap
    std::make_unique<Entry>();                // unless net: pointer-in-native-memory
    std::make_shared<Node>();                 // unless net: ref-outside-heap
    (void)static_cast<Entry*>(malloc(8));     // always: pointer-in-native-memory
    (void)static_cast<Ref<Node>*>(malloc(8)); // always: ref-outside-heap
    std::allocate_shared<Entry>(tenure::scanned_allocator<Entry>{});
    new Root<Node>{node};
    new Native;
}

Node* silenced; // tenure-check: ignore
// tenure-check: ignore(missing-field, pointer-in-global) a Root holds it too
Node* silenced_from_above;
Node* other_rule; /* tenure-check: ignore(base-offset) */ // unless net: pointer-in-global
Node* below_a_silenced_line;                              // unless net: pointer-in-global

struct Forever {
    tenure::Ref<Node> node;
};
Forever* forever = nullptr;

void keep_an_immortal() { forever = tenure::make_immortal<Forever>(); }
