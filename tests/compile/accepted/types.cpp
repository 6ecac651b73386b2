#include "../node.hpp"

#include <tenure/tenure.hpp>

#include <mutex>
#include <string>

using tenure::Ref;

struct Point {
    double x, y;
    std::optional<int> label;
};

struct Shape {
    Ref<Shape> parent;
    [[nodiscard]] virtual int corners() const = 0;
    using Fields = tenure::Fields<Shape, &Shape::parent>;

protected:
    ~Shape() = default;
};

struct Square final : Shape {
    [[nodiscard]] int corners() const override { return 4; }
    using Fields = Shape::Fields::extend<Square>;
};

struct Closable {
    virtual ~Closable() = default;
    virtual void close() {}
    using Fields = tenure::Fields<Closable>;
};

struct File : Closable, Node {
    void close() final {}
    char mode = 'r';
    using Fields = Node::Fields::extend<File>;
};

struct Incomplete;

struct Everything {
    Ref<Node> grid[2][2];
    std::array<Ref<const Node>, 3> row;
    tenure::AtomicRef<Node> top;
    Node nested;
    const Ref<Incomplete> opaque;
    using Fields = tenure::Fields<Everything, &Everything::grid, &Everything::row, &Everything::top,
                                  &Everything::nested, &Everything::opaque>;
};

class Account {
    std::string owner_;
    std::mutex lock_;
    Ref<Account> parent_;

public:
    using Fields = tenure::Fields<Account, &Account::parent_>;
};

using Pair = std::pair<Ref<Node>, int>;
template <>
struct tenure::FieldsOf<Pair> : tenure::Fields<Pair, &Pair::first> {};

struct alignas(64) Line {
    char first;
};

void make_each(Node* node) {
    tenure::make<int>(1);
    tenure::make<Point>(1.0, 2);
    tenure::make<const Node>(node, 1);
    tenure::make<Square>();
    tenure::make<Closable>();
    tenure::make<File>();
    tenure::make<Everything>();
    tenure::make<Account>();
    tenure::make<Pair>(node, 1);
    tenure::make<Line>();
    tenure::make_pinned<Node>();
    tenure::make_array<Point>(1);
    tenure::make_array<Node>(1);
    tenure::make_array<Ref<Node>>(1);
    tenure::make_array<Account>(1);
}
