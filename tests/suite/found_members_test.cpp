#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <map>
#include <memory>
#include <mutex>

// Types that have no Fields, or that take them from their bases.

namespace tenure::test {
namespace found {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

TENURE_SUITE(FoundMembers);

/// The references that were found in `object` are exactly `expected`.
template <class T, class... Slots>
void expect_slots(const T& object, const Slots&... expected) {
    const auto offset_of = [&](const auto& slot) {
        const bool narrow = sizeof slot < sizeof(void*);
        return reinterpret_cast<std::size_t>(&slot) - reinterpret_cast<std::size_t>(&object) +
               (narrow ? 1 : 0);
    };
    EXPECT_THAT(detail::describe<T>().reference_offsets,
                UnorderedElementsAreArray(std::vector<std::size_t>{offset_of(expected)...}))
        << detail::signature_of<T>();
}

template <class T>
std::vector<std::string> names_in() {
    std::vector<std::string> names;
    for (const detail::NamedField& field : detail::describe<T>().fields) {
        names.push_back(field.name);
    }
    return names;
}

struct Empty {};

struct Link {
    char tag = 'x';
    Ref<Node> node;
};

struct Assorted : Empty {
    const Ref<Node> fixed;
    [[no_unique_address]] Empty nothing;
    unsigned bits : 3;
    char buffer[5000];
    alignas(32) AtomicRef<Node> shared;
    Link grid[2][1];
    std::array<Value, 1> values;
    std::pair<std::string, Link> pair;
    std::tuple<Ref<Node>, int, Ref<Node>> tuple;
    mutable std::mutex lock;
    std::atomic<int> count{1};
    std::unique_ptr<int[]> numbers;
    std::shared_ptr<const std::string> text;
    std::map<std::string, std::vector<int>> index;
    std::optional<std::string> label;
    const char* note = "";
    Ref<Node> last = nullptr;
};

struct Number {
    explicit Number(int number) : value{number} {}
    int value;
};

class Handle {
    Ref<Node> node_;

public:
    explicit Handle(Node* node) : node_{node} {}
    [[nodiscard]] const Ref<Node>& node() const { return node_; }
    using Fields = tenure::Fields<Handle, &Handle::node_>;
};

struct WithoutDefaults : Empty {
    Ref<Node> first[3];
    Number number;
    std::string name;
    Handle handles[2];
    std::mutex lock;
    Link link;
};

struct DefaultedNumber {
    Ref<Node> before;
    Number number{1};
    Ref<Node> after;
};

struct OnlyBases : Node, Link {};

struct Outline {
    std::string title;
    std::vector<Outline> sections;
};

struct Tree {
    std::string name;
    Vector<Tree> children;
    Vector<Ref<Tree>> friends;
    Ref<Node> list;
};

static_assert(!detail::holds_references<Outline> && !detail::holds_references<std::string>);
static_assert(detail::holds_references<std::pair<std::string, Ref<Node>>>);

TEST_P(FoundMembers, AreFoundAmongEveryKindOfMember) {
    const Heap heap{flags()};
    const Assorted& all = *make<Assorted>();
    expect_slots(all, all.fixed, all.shared, all.grid[0][0].node, all.grid[1][0].node,
                 all.values[0], all.pair.second.node, std::get<0>(all.tuple),
                 std::get<2>(all.tuple), all.last);

    const WithoutDefaults given{{}, {}, Number{1}, "", {Handle{nullptr}, Handle{nullptr}}, {}, {}};
    expect_slots(given, given.first[0], given.first[1], given.first[2], given.handles[0].node(),
                 given.handles[1].node(), given.link.node);

    const DefaultedNumber defaulted;
    expect_slots(defaulted, defaulted.before, defaulted.after);

    const OnlyBases bases;
    expect_slots(bases, bases.next, bases.node);

    struct Local {
        Number number;
        Ref<Local> next;
    };
    const Local local{Number{1}, nullptr};
    expect_slots(local, local.next);

    EXPECT_THAT(detail::describe<Outline>().reference_offsets, IsEmpty());
    EXPECT_EQ(detail::describe<Tree>().storage_offsets.size(), 2U);
}

TEST_P(FoundMembers, HaveNames) {
    EXPECT_THAT((names_in<std::pair<int, std::tuple<int, Ref<Node>>>>()), ElementsAre("second.#1"));
    EXPECT_THAT(names_in<OnlyBases>(), ElementsAre("next", "node"));
    EXPECT_THAT(names_in<Tree>(), ElementsAre("children.storage_", "friends.storage_", "list"));
    struct WithBits {
        int bits : 3;
        Link links[1];
    };
    EXPECT_THAT(names_in<WithBits>(), ElementsAre("#1[0].node"));
}

TEST_P(FoundMembers, KeepTheirTargetsAlive) {
    Heap heap{flags()};
    const Root<Tree> tree = make<Tree>();
    const Root<Array<std::pair<std::string, Ref<Node>>>> pairs =
        make_array<std::pair<std::string, Ref<Node>>>(2);
    const Root<std::string> text = make<std::string>(100, 'x');
    churn(heap, Stacks::ignore);
    tree->children.push_back({"child", {}, {}, make_list(5)});
    (*pairs)[1] = {"key", make_list(6)};
    churn(heap, Stacks::ignore);
    EXPECT_EQ(tree->children[0].name, "child");
    EXPECT_TRUE(is_list(tree->children[0].list, 5));
    EXPECT_TRUE(is_list((*pairs)[1].second, 6));
    EXPECT_EQ(*text, std::string(100, 'x'));
}

struct Drawable {
    virtual ~Drawable() = default;
    [[nodiscard]] virtual int corners() const = 0;
};

struct Widget : Drawable, Link, private Handle, Empty {
    Widget() : Handle{nullptr} {}
    [[nodiscard]] int corners() const override { return 4; }
    [[nodiscard]] const Ref<Node>& handled() const { return Handle::node(); }
    Ref<Node> own;
    using Fields =
        tenure::Fields<Widget, &Widget::own>::with_bases<Drawable, Link, found::Handle, Empty>;
};

struct Padding {
    virtual ~Padding() = default;
    long unused = 0;
};

struct Button : Padding, Widget {
    Ref<Node> icon;
    using Fields = Widget::Fields::extend<Button, &Button::icon>;
};

struct Foreign : Node, Link {
    Ref<Node> own;
};

} // namespace found
} // namespace tenure::test

template <>
struct tenure::FieldsOf<tenure::test::found::Foreign>
    : tenure::Fields<test::found::Foreign,
                     &test::found::Foreign::own>::with_bases<test::Node, test::found::Link> {};

namespace tenure::test::found {

TEST_P(FoundMembers, ComeFromBasesAtAnyOffset) {
    const Heap heap{flags()};
    const Button& button = *make<Button>();
    expect_slots(button, button.Link::node, button.handled(), button.own, button.icon);
    const Foreign& foreign = *make<Foreign>();
    expect_slots(foreign, foreign.next, foreign.node, foreign.own);
}

} // namespace tenure::test::found
