#include <tenure/tenure.hpp>

#include "common.hpp"

#include <any>
#include <coroutine>
#include <functional>
#include <optional>
#include <thread>

void keep(std::function<void()> callback);
void call_twice(const std::function<void()>& callback) {
    callback();
    callback();
}

void captures(Node* node, Node& other, tenure::String* word, Native* native) {
    const std::string_view text = word->view();
    const std::string_view literal = "literal";
    const Ref<Node> ref = node;
    keep([node] {});                         // unless net: escaping-capture
    keep([&] { ++other.value; });            // unless net: escaping-capture
    keep([text] {});                         // unless net: escaping-capture
    keep([ref] {});                          // unless net: escaping-capture
    keep([at = &node->value] {});            // unless net: escaping-capture
    keep(std::bind([](Node*) {}, node));     // unless net: escaping-capture
    const auto named = [node] {};            // unless net: escaping-capture
    std::jthread{[node] {}};                 // unless net: escaping-capture
    std::jthread{[](Node*) {}, node};        // unless net: escaping-capture
    std::any anything = node;                // unless net: escaping-capture
    std::function<void()> later = [node] {}; // unless net: escaping-capture
    later = [node] {};                       // unless net: escaping-capture
    std::optional<std::function<void()>> maybe;
    maybe = [node] {}; // unless net: escaping-capture
    keep(named);
    keep(later);
    std::vector<std::function<void()>> queue;
    queue.emplace_back([node] {});                      // unless net: escaping-capture
    tenure::register_finalizer(node, [node](Node*) {}); // unless net: escaping-capture

    keep([root = Root{node}, native, literal, value = node->value] {});
    keep([&node, &ref] {});
    tenure::register_finalizer(node, [](Node*) {});
    const tenure::Function<void()> managed = [node, ref, text, &other] {};
    std::for_each(text.begin(), text.end(), [node](char) { ++node->value; });
    call_twice([node] {});
    std::function<void(int)> recurse = [node, &recurse](int depth) { recurse(depth - 1); };
    const tenure::Pin pin{node};
    std::jthread{[node] {}};
}

struct Unscanned {};

template <class Frame>
struct TaskOf {
    struct promise_type : Frame {
        TaskOf get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};
using Task = TaskOf<Unscanned>;

struct Number : std::suspend_always {
    int await_resume() { return 0; }
};
struct Watch : std::suspend_always {
    Node* node;
};
void use(Node* node, int number);

Task parameter(Node* node) { // unless net: coroutine-frame
    co_return;
}

Task locals(Root<Node> root, Root<tenure::String> word, Root<tenure::Array<int>> numbers) {
    Node* made = make<Node>(); // unless net: coroutine-frame
    const tenure::Pin too_late{made};
    int& value = root->value;             // unless net: coroutine-frame
    std::string_view text = word->view(); // unless net: coroutine-frame
    Ref<Node> ref;                        // unless net: coroutine-frame
    for (int number : *numbers) {         // unless net: coroutine-frame
    }
    use(root, co_await Number{}); // unless net: coroutine-frame
    co_await Watch{{}, root};     // unless net: coroutine-frame
    root->value = co_await Number{};
    use(root, 1);
    std::string_view literal = "literal";
    [](Node* in_a_function) { Node* local = in_a_function; }(root);
}

Task pinned(Root<Node> root, Root<tenure::Array<int>> numbers) {
    {
        const tenure::Pin pin{root};
        Node* held = root;
        int& value = held->value;
        Node* next = root->next; // unless net: coroutine-frame
    }
    Node* after = root; // unless net: coroutine-frame
    const tenure::Pin pin{numbers};
    for (int& number : *numbers) {
        co_await Number{};
    }
}

TaskOf<tenure::ScannedFrame> scanned(Node* node) {
    Ref<Node> ref = node;
    use(node, co_await Number{});
}

struct Service {
    Task serve() { // unless net: coroutine-frame
        co_return;
    }
    void start() {
        keep([this] {}); // unless net: escaping-capture
    }
    using Fields = tenure::Fields<Service>;
};
