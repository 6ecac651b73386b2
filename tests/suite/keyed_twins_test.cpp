#include "support/collector_test.hpp"
#include "support/elements.hpp"
#include "support/run_length.hpp"

#include <map>
#include <random>

// Maps and sets beside a std::map of numbers, under the same random operations.

namespace tenure::test {
namespace {

TENURE_SUITE(KeyedTwins);

static_assert(std::ranges::bidirectional_range<Map<Ref<String>, int>> &&
              std::ranges::bidirectional_range<const Set<int>> &&
              std::ranges::forward_range<HashSet<int>>);
static_assert(detail::moves<Map<std::string, std::string>> && detail::moves<HashSet<std::string>>);

using Numbers = std::map<long, long>;

/// A container in terms of the numbers that its keys and values stand for. It is all that is
/// compiled again for each type. In a set, every value is 0.
class Keyed {
public:
    using Entry = std::pair<long, long>;
    static constexpr Entry none{-1, -1};

    virtual ~Keyed() = default;
    [[nodiscard]] virtual bool is_ordered() const = 0;
    [[nodiscard]] virtual std::vector<Entry> entries(bool backwards) const = 0;
    [[nodiscard]] virtual std::size_t size() const = 0;
    [[nodiscard]] virtual Entry find(long key) const = 0;
    [[nodiscard]] virtual std::pair<Entry, Entry> bounds(long key) const = 0;
    virtual std::pair<Entry, bool> insert(long key, long& value) = 0;
    virtual std::size_t erase(long key) = 0;
    virtual Entry erase_found(long key) = 0; ///< returns the next entry
    virtual void replace_by_copy() = 0;
};

template <class Container>
class KeyedAs final : public Keyed {
    using K = typename Container::key_type;

    static constexpr bool is_map = requires { typename Container::mapped_type; };
    static constexpr bool ordered = std::ranges::bidirectional_range<Container>;

    [[nodiscard]] Entry entry_at(typename Container::const_iterator position) const {
        if (position == container_->end()) {
            return none;
        }
        if constexpr (is_map) {
            return {number_in(position->first), number_in(position->second)};
        } else {
            return {number_in(*position), 0};
        }
    }

    [[nodiscard]] bool is_ordered() const override { return ordered; }
    [[nodiscard]] std::size_t size() const override { return container_->size(); }
    std::size_t erase(long key) override { return container_->erase(element_for<K>(key)); }

    [[nodiscard]] std::vector<Entry> entries([[maybe_unused]] bool backwards) const override {
        std::vector<Entry> all;
        if constexpr (ordered) {
            for (auto at = container_->end(); backwards && at != container_->begin();) {
                all.push_back(entry_at(--at));
            }
        }
        for (auto at = container_->begin(); !backwards && at != container_->end(); ++at) {
            all.push_back(entry_at(at));
        }
        return all;
    }

    [[nodiscard]] Entry find(long key) const override {
        return entry_at(container_->find(element_for<K>(key)));
    }

    [[nodiscard]] std::pair<Entry, Entry> bounds([[maybe_unused]] long key) const override {
        if constexpr (ordered) {
            return {entry_at(container_->lower_bound(element_for<K>(key))),
                    entry_at(container_->upper_bound(element_for<K>(key)))};
        }
        return {};
    }

    std::pair<Entry, bool> insert(long key, long& value) override {
        const auto [position, added] = [&] {
            if constexpr (is_map) {
                using V = typename Container::mapped_type;
                return container_->emplace(element_for<K>(key), element_for<V>(value));
            } else {
                value = 0;
                return container_->insert(element_for<K>(key));
            }
        }();
        return {entry_at(position), added};
    }

    Entry erase_found(long key) override {
        return entry_at(container_->erase(container_->find(element_for<K>(key))));
    }

    void replace_by_copy() override {
        if constexpr (std::is_copy_constructible_v<typename Container::value_type>) {
            *container_ = Container{*container_};
        }
    }

    Root<Container> container_{make<Container>()};
};

Keyed::Entry entry_in(const Numbers& model, Numbers::const_iterator position) {
    return position == model.end() ? Keyed::none : Keyed::Entry{*position};
}

void expect_same_entries(const Keyed& keyed, const Numbers& model) {
    std::vector<Keyed::Entry> entries = keyed.entries(false);
    if (keyed.is_ordered()) {
        ASSERT_EQ(keyed.entries(true), std::vector<Keyed::Entry>(model.rbegin(), model.rend()));
    } else {
        std::sort(entries.begin(), entries.end());
    }
    ASSERT_EQ(entries, std::vector<Keyed::Entry>(model.begin(), model.end()));
}

void change_keyed(Keyed& keyed, Numbers& model, long key, long value, bool adds) {
    ASSERT_EQ(keyed.find(key), entry_in(model, model.find(key)));
    const auto bound = model.lower_bound(key);
    if (keyed.is_ordered()) {
        ASSERT_EQ(keyed.bounds(key),
                  std::pair(entry_in(model, bound), entry_in(model, model.upper_bound(key))));
    }
    if (adds) {
        const auto [entry, added] = keyed.insert(key, value);
        const auto [expected, expected_added] = model.emplace(key, value);
        ASSERT_EQ(std::pair(entry, added), std::pair(Keyed::Entry{*expected}, expected_added));
    } else if (value % 2 == 0 || bound == model.end()) {
        ASSERT_EQ(keyed.erase(key), model.erase(key));
    } else {
        const Keyed::Entry next = keyed.erase_found(bound->first);
        const Keyed::Entry expected = entry_in(model, model.erase(bound));
        ASSERT_TRUE(!keyed.is_ordered() || next == expected);
    }
    ASSERT_EQ(keyed.size(), model.size());
}

/// Grows the container until a tree has three levels, and empties it again. Keys come at random,
/// and in rising and falling runs.
void compare_with_numbers(Heap& heap, Keyed& keyed) {
    constexpr long keys = 6000;
    constexpr std::size_t largest = 2000;
    std::mt19937_64 random{test_seed()};
    Numbers model;
    bool growing = true;
    long key = 0;
    long stride = 0;
    for (long step = 0; step < static_cast<long>(scaled(12'000)); ++step) {
        if (step % 200 == 0) {
            stride = static_cast<long>(random() % 3) - 1;
        }
        key = stride == 0 ? static_cast<long>(random() % keys) : (key + keys + stride) % keys;
        growing = model.empty() || (growing && model.size() < largest);
        const bool adds = (random() % 8 != 0) == growing;
        ASSERT_NO_FATAL_FAILURE(change_keyed(keyed, model, key, step, adds)) << "at step " << step;
        if (step % 500 == 499) {
            heap.collect_young(Stacks::ignore);
            ASSERT_NO_FATAL_FAILURE(expect_same_entries(keyed, model)) << "at step " << step;
        }
        if (step % 1700 == 1699) {
            keyed.replace_by_copy();
        }
    }
    heap.verify();
}

template <class Container>
void compare_with_twin(const std::string& flags, int stress_interval) {
    Heap heap{flags + " -XX:GCStressInterval=" + std::to_string(stress_interval)};
    KeyedAs<Container> keyed;
    compare_with_numbers(heap, keyed);
}

/// Makes a Ref stand for the number in its node.
struct ByValue {
    bool operator()(const Node* a, const Node* b) const { return a->value < b->value; }
    std::size_t operator()(const Node* node) const { return static_cast<std::size_t>(node->value); }
};

struct SameValue {
    bool operator()(const Node* a, const Node* b) const { return a->value == b->value; }
};

struct ByPointee {
    bool operator()(const std::unique_ptr<long>& a, const std::unique_ptr<long>& b) const {
        return *a < *b;
    }
};

// Where each operation allocates its key, collections may be further apart.
constexpr int often = 13;
constexpr int seldom = 499;

TEST_P(KeyedTwins, MapOfNumbers) { compare_with_twin<Map<long, long>>(flags(), often); }
TEST_P(KeyedTwins, MapOfRefs) { compare_with_twin<Map<Ref<String>, Ref<Node>>>(flags(), seldom); }

TEST_P(KeyedTwins, MapOfStrings) {
    compare_with_twin<Map<std::string, std::string>>(flags(), often);
}

TEST_P(KeyedTwins, MapOfThingsThatOnlyMove) {
    compare_with_twin<Map<std::unique_ptr<long>, Ref<Node>, ByPointee>>(flags(), 101);
}

TEST_P(KeyedTwins, SetOfNumbers) { compare_with_twin<Set<long>>(flags(), often); }
TEST_P(KeyedTwins, SetOfRefs) { compare_with_twin<Set<Ref<Node>, ByValue>>(flags(), seldom); }
TEST_P(KeyedTwins, SetOfStrings) { compare_with_twin<Set<std::string>>(flags(), often); }
TEST_P(KeyedTwins, HashSetOfNumbers) { compare_with_twin<HashSet<long>>(flags(), 3); }
TEST_P(KeyedTwins, HashSetOfStrings) { compare_with_twin<HashSet<std::string>>(flags(), 3); }

TEST_P(KeyedTwins, HashSetOfRefs) {
    compare_with_twin<HashSet<Ref<Node>, ByValue, SameValue>>(flags(), seldom);
}

TEST_P(KeyedTwins, HashMapOfStrings) {
    compare_with_twin<HashMap<std::string, std::unique_ptr<long>>>(flags(), 3);
}

} // namespace
} // namespace tenure::test
