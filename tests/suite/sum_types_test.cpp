#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <memory>
#include <random>

namespace tenure::test::sums {

TENURE_SUITE(SumTypes);

/// Has references between its data, and no default constructor.
class Span {
public:
    explicit Span(long number)
        : low_{static_cast<short>(number)}, from_{make<Node>(number)}, high_{number},
          to_{make<Node>(-number)} {}

    [[nodiscard]] long number() const {
        const bool whole = low_ == static_cast<short>(high_) && from_->value == high_ &&
                           to_.get<Node>()->value == -high_;
        return whole ? high_ : -1;
    }

private:
    short low_;
    Ref<Node> from_;
    long high_;
    Value to_;

public:
    using Fields = tenure::Fields<Span, &Span::to_, &Span::from_>;
};

/// Has a reference, and points into itself.
struct Labelled {
    std::string label;
    Ref<Node> node;
};

using Cell = Variant<std::monostate, long, Ref<Node>, Ref<const Node>, Span, std::string, Labelled,
                     Vector<Ref<Node>>, Optional<Span>>;
using Light = Variant<std::monostate, long, Ref<Node>, Ref<const Node>, Span>;

static_assert(detail::moves<Light> && detail::moves<Optional<Span>> && !detail::moves<Cell>);
static_assert(sizeof(Variant<double, Ref<Node>, Ref<String>, long>) == 24);
static_assert(!std::is_copy_constructible_v<Optional<std::unique_ptr<int>>>);
static_assert(std::is_nothrow_move_constructible_v<Variant<std::string, Ref<Node>>>);
static_assert(!std::is_default_constructible_v<Variant<Span, int>>);
static_assert(!std::is_constructible_v<Variant<float, Ref<Node>>, long>);
static_assert(!std::is_default_constructible_v<std::hash<Variant<int, Span>>>);
static_assert(!std::totally_ordered<Optional<Ref<Node>>>);

struct NumberIn {
    long operator()(std::monostate) const { return 0; }
    long operator()(long number) const { return number; }
    long operator()(const Node* node) const { return node->value; }
    long operator()(const Span& span) const { return span.number(); }
    long operator()(const std::string& text) const { return std::stol(text); }
    long operator()(const Labelled& both) const {
        return std::stol(both.label) == both.node->value ? both.node->value : -1;
    }
    long operator()(const Vector<Ref<Node>>& nodes) const { return nodes.at(0)->value; }
    long operator()(const Optional<Span>& span) const { return span.value().number(); }
};

/// A std::variant of numbers, with the same index as the Variant that it stands for.
using Model = std::variant<long, long, long, long, long, long, long, long, long>;

template <std::size_t I, class V>
void put(V& cell, Model& model, long number) {
    model.emplace<I>(I == 0 ? 0 : number);
    if constexpr (I == 0) {
        cell = {};
    } else if constexpr (I == 1) {
        cell = number;
    } else if constexpr (I == 2) {
        cell = Ref{make<Node>(number)};
    } else if constexpr (I == 3) {
        cell = static_cast<const Node*>(make<Node>(number));
    } else if constexpr (I == 4) {
        cell.template emplace<Span>(number);
    } else if constexpr (I == 5) {
        cell = std::to_string(number) + std::string(number % 40, ' ');
    } else if constexpr (I == 6) {
        cell.template emplace<I>(std::to_string(number), make<Node>(number));
    } else if constexpr (I == 7) {
        cell.template emplace<I>({Ref{make<Node>(number)}});
    } else {
        cell.template emplace<I>(std::in_place, number);
    }
}

template <class V>
struct Sheet {
    V members[4];
    Vector<V> elements = Vector<V>(4);
    Optional<V> maybe;
};

/// The sheet grows old, while what is put into it is young.
template <class V>
void compare_with_the_standard(Heap& heap, unsigned seed, int steps) {
    const Root<Sheet<V>> sheet = make<Sheet<V>>();
    heap.collect(Stacks::ignore);
    constexpr std::size_t count = std::variant_size_v<V>;
    std::array<Model, 8> models;
    std::optional<Model> maybe;
    std::mt19937 random{seed};
    const auto cell = [&](std::size_t i) -> V& {
        return i < 4 ? sheet->members[i] : sheet->elements[i - 4];
    };
    const auto agree = [](const V& value, const Model& model) {
        return value.index() == model.index() &&
               visit(NumberIn{}, value) == std::visit([](long number) { return number; }, model);
    };
    const auto change = [&](long number) {
        const std::size_t a = random() % 8;
        const std::size_t b = random() % 8;
        switch (random() % 8) {
        case 0:
            cell(a) = cell(b);
            models[a] = models[b];
            break;
        case 1:
            swap(cell(a), cell(b));
            swap(models[a], models[b]);
            break;
        case 2:
            sheet->maybe = V{cell(a)};
            maybe = models[a];
            break;
        case 3:
            cell(a) = std::exchange(sheet->maybe, std::nullopt).value_or(cell(b));
            models[a] = std::exchange(maybe, std::nullopt).value_or(models[b]);
            break;
        default:
            detail::with_index<count>(random() % count,
                                      [&](auto i) { put<i>(cell(a), models[a], number); });
        }
    };
    const auto all_agree = [&] {
        bool same = maybe ? sheet->maybe && agree(*sheet->maybe, *maybe) : !sheet->maybe;
        for (std::size_t i = 0; i < models.size(); ++i) {
            same = same && agree(cell(i), models[i]);
        }
        return same;
    };
    for (int step = 1; step <= steps; ++step) {
        out_of_line([&] { change(step); });
        if (step % 64 == 0) {
            heap.collect_young(Stacks::ignore);
            heap.verify();
        }
        ASSERT_TRUE(out_of_line(all_agree)) << "seed " << seed << ", step " << step;
    }
}

TEST_P(SumTypes, AgreeWithTheStandardUnderStress) {
    Heap heap{flags("-Xmx16m -XX:GCStressInterval=7")};
    compare_with_the_standard<Light>(heap, 1, 500);
    compare_with_the_standard<Cell>(heap, 2, 500);
}

TEST_P(SumTypes, ChangeWhileAnotherThreadCollects) {
    Heap heap{flags("-Xmx16m -XX:+ExplicitGCInvokesConcurrent")};
    std::atomic<bool> done{false};
    const std::jthread collector = attached_thread(heap, [&] {
        for (int round = 0; !done; ++round) {
            round % 4 == 0 ? heap.collect() : heap.collect_young();
            std::this_thread::yield();
        }
    });
    compare_with_the_standard<Light>(heap, 3, 3000);
    compare_with_the_standard<Cell>(heap, 4, 3000);
    done = true;
}

struct Mourned {
    std::shared_ptr<int> token;
    Ref<Mortal> mortal;
};

TEST_P(SumTypes, KeepNothingOfAnAlternativeThatIsGone) {
    std::atomic<int> deaths{0};
    const auto token = std::make_shared<int>();
    Heap heap{flags()};
    using Holder = Variant<int, Ref<Mortal>, std::pair<int, Ref<Mortal>>, Mourned>;
    Root<Array<Holder>> holders = make_array<Holder>(4);
    (*holders)[0] = make<Mortal>(deaths);
    (*holders)[1].emplace<2>(1, make<Mortal>(deaths));
    (*holders)[2] = Mourned{token, make<Mortal>(deaths)};
    (*holders)[3] = Mourned{token, nullptr};
    reclaim(heap);
    EXPECT_EQ(deaths, 0);

    std::fill_n(holders->begin(), 3, 7);
    EXPECT_EQ(token.use_count(), 2);
    reclaim(heap);
    EXPECT_EQ(deaths, 3);

    holders = nullptr;
    reclaim(heap);
    EXPECT_EQ(token.use_count(), 1);
}

struct Json {
    struct Position {
        Ref<String> file;
        int line = 1;
    };
    Variant<std::monostate, bool, double, Ref<String>, Vector<Json>> value;
    Optional<Position> position;
};

TEST_P(SumTypes, MayHoldTheirOwnHolder) {
    Heap heap{flags("-Xmx16m -Xcheck:refs")};
    const Root<Json> json = make<Json>();
    json->value = Vector<Json>{{true, {}}, {make<String>("text"), Json::Position{}}};
    churn(heap, Stacks::ignore);
    *json = get<Vector<Json>>(json->value)[1];
    churn(heap, Stacks::ignore);
    EXPECT_EQ(*get<Ref<String>>(json->value), "text");
}

TEST_P(SumTypes, AreKeysWhoseTargetsMayMove) {
    Heap heap{flags()};
    using Key = Variant<int, Ref<Node>>;
    const Root<HashMap<Key, int>> map = make<HashMap<Key, int>>();
    const Root<Node> node = make<Node>();
    (*map)[Ref<Node>{node}] = 1;
    (*map)[Ref<Node>{}] = 2;
    churn(heap, Stacks::ignore);
    EXPECT_EQ(map->at(Ref<Node>{node}), 1);
    EXPECT_EQ(map->at(Ref<Node>{}), 2);
}

struct Throws {
    explicit Throws(int) { throw std::runtime_error{"no"}; }
    std::string text;
};

TEST_P(SumTypes, VariantHasTheStandardsInterface) {
    const Heap heap{flags()};
    using Scalar = Variant<int, std::string>;
    Scalar number = 1;
    const Scalar text = "a";
    EXPECT_TRUE(number < text && text >= number && number != text && text == Scalar{"a"});
    EXPECT_TRUE(holds_alternative<int>(number) && get_if<1>(&number) == nullptr);
    EXPECT_EQ(*get_if<std::string>(&text), "a");
    EXPECT_THROW(get<int>(text), std::bad_variant_access);
    EXPECT_NE(std::hash<Scalar>{}(number), std::hash<Scalar>{}(Scalar{2}));
    EXPECT_EQ(get<1>(Scalar{std::in_place_type<std::string>, 2, 'b'}), "bb");
    static_assert(std::is_same_v<decltype(get<0>(std::move(number))), int&&>);

    const auto bytes = [](const auto&... values) { return (sizeof values + ...); };
    EXPECT_EQ(visit(bytes, number, text, Variant<char>{}), sizeof(int) + sizeof(std::string) + 1);
    EXPECT_EQ(visit<int>(bytes, number), 4);

    Variant<Ref<Node>, Throws> broken = make<Node>();
    EXPECT_THROW(broken.emplace<Throws>(1), std::runtime_error);
    EXPECT_TRUE(broken.valueless_by_exception());
    EXPECT_EQ(broken.index(), std::variant_npos);
    EXPECT_THROW(visit(bytes, broken), std::bad_variant_access);
}

TEST_P(SumTypes, OptionalHasTheStandardsInterface) {
    const Heap heap{flags()};
    Optional<int> number = 1;
    const Optional<long> wider = number;
    EXPECT_TRUE(number == wider && number < 2 && 0 < number && number > std::nullopt);
    number = {};
    EXPECT_TRUE(number == std::nullopt && number != 0 && number < wider && number < 0);
    EXPECT_THROW(number.value(), std::bad_optional_access);
    EXPECT_EQ(std::hash<Optional<long>>{}(wider), std::hash<long>{}(1));

    Node* const node = make<Node>();
    Optional<Ref<Node>> present = nullptr;
    Optional<Ref<Node>> absent;
    EXPECT_TRUE(present && present == nullptr && absent != nullptr);
    present = node;
    swap(present, absent);
    EXPECT_TRUE(!present && absent == node && absent == Ref{node});

    Optional<String> fixed{std::in_place, "one"};
    EXPECT_EQ(fixed.emplace("two"), "two");
}

} // namespace tenure::test::sums
