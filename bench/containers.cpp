// HashSet, Map, Set and Deque beside their standard twins. TENURE_OPTIONS chooses the collector. An
// argument leaves out the rows of other sizes.

#include "keyed_work.hpp"

#include <deque>
#include <map>
#include <set>
#include <unordered_set>

namespace {

using tenure::Ref, tenure::String;
using Number = std::uint64_t;
using Texts = std::vector<std::string>;

constexpr std::size_t million = 1'000'000;

class Table {
public:
    explicit Table(tenure::Heap& heap) : heap_{heap} {}

    /// A time is for one element's share of `work(container, elements)`. Small containers are made
    /// many times in each round. Where elements have destructors, those of the dead storage are run
    /// inside the timing.
    template <class Ours, class Theirs, class OurElements, class TheirElements, class Work>
    void row(std::string_view kind, std::size_t size, std::size_t per_round,
             const OurElements& ours, const TheirElements& theirs, Work work) const {
        const std::size_t repeats = std::max<std::size_t>(1, per_round / size);
        heap_.collect();
        bench::compare(
            fmt::format("{}, {}", kind, size), size * repeats,
            [&] {
                for (std::size_t i = 0; i < repeats; ++i) {
                    Ours container;
                    work(container, ours);
                }
                if constexpr (!std::is_trivially_destructible_v<typename Ours::value_type>) {
                    size <= 1000 ? heap_.collect_young() : heap_.collect();
                    heap_.run_finalizers();
                }
            },
            [&] {
                for (std::size_t i = 0; i < repeats; ++i) {
                    Theirs container;
                    work(container, theirs);
                }
            },
            size < 100'000   ? 7
            : size < million ? 3
                             : 1);
    }

    template <class Ours, class Theirs, class OurKeys, class TheirKeys>
    void keyed_row(std::string_view kind, std::size_t size, const OurKeys& ours,
                   const TheirKeys& theirs) const {
        row<Ours, Theirs>(kind, size, 20'000, ours, theirs, [&](auto& container, const auto& keys) {
            bench::exercise(container, keys, size);
        });
    }

private:
    tenure::Heap& heap_;
};

/// To keep the run short, only a fifth of a large container's keys are looked up and erased.
std::size_t keys_for(std::size_t size) { return size + (size < million ? size : size / 5); }

std::vector<Number> random_numbers(std::size_t count) {
    std::vector<Number> numbers(count);
    std::ranges::generate(numbers, std::mt19937_64{});
    return numbers;
}

/// The same number of objects for each side.
struct Objects {
    explicit Objects(std::size_t count) {
        for (const Number number : random_numbers(count)) {
            ours.push_back(tenure::make<Number>(number));
            shared.push_back(std::make_shared<Number>(number));
            plain.push_back(shared.back().get());
        }
        std::ranges::shuffle(ours, std::mt19937_64{});
        std::ranges::shuffle(plain, std::mt19937_64{});
    }

    tenure::Vector<Ref<Number>> ours;
    std::vector<std::shared_ptr<Number>> shared;
    std::vector<Number*> plain;
};

void compare_maps(const Table& table, std::size_t size) {
    using TextMap = std::map<std::string, Number>;
    const std::vector<Number> numbers = random_numbers(keys_for(size));
    table.keyed_row<tenure::Map<Number, Number>, std::map<Number, Number>>("Map of numbers", size,
                                                                           numbers, numbers);
    for (const std::string_view prefix : {"", "/usr/include/"}) {
        const Texts texts = bench::random_texts(keys_for(size), prefix);
        const std::string_view note = prefix.empty() ? "" : " with one prefix";
        table.keyed_row<tenure::Map<std::string, Number>, TextMap>(
            fmt::format("Map of std::strings{}", note), size, texts, texts);
        table.keyed_row<tenure::Map<Ref<String>, Number>, TextMap>(
            fmt::format("Map of Strings{}", note), size, bench::as_strings(texts), texts);
    }
}

struct ByTarget {
    bool operator()(const Number* a, const Number* b) const { return *a < *b; }
};

void compare_sets(const Table& table, std::size_t size) {
    using tenure::HashSet, tenure::Set;
    const std::vector<Number> numbers = random_numbers(keys_for(size));
    const Texts texts = bench::random_texts(keys_for(size));
    table.keyed_row<Set<Number>, std::set<Number>>("Set of numbers", size, numbers, numbers);
    table.keyed_row<HashSet<Number>, std::unordered_set<Number>>("HashSet of numbers", size,
                                                                 numbers, numbers);
    table.keyed_row<Set<std::string>, std::set<std::string>>("Set of std::strings", size, texts,
                                                             texts);
    table.keyed_row<HashSet<std::string>, std::unordered_set<std::string>>(
        "HashSet of std::strings", size, texts, texts);
    const Objects objects{keys_for(size)};
    table.keyed_row<Set<Ref<Number>, ByTarget>, std::set<Number*, ByTarget>>(
        "Set of Refs", size, objects.ours, objects.plain);
    table.keyed_row<HashSet<Ref<Number>>, std::unordered_set<Number*>>("HashSet of Refs", size,
                                                                       objects.ours, objects.plain);
}

std::size_t weight(Number number) { return number; }
std::size_t weight(const std::string& text) { return text.size(); }
std::size_t weight(const auto& pointer) { return *pointer; }

/// Fills a deque at both ends, reads it in order and by index, uses it as a queue, and empties it.
constexpr auto exercise_deque = [](auto& deque, const auto& elements) {
    const auto* const source = elements.data();
    const std::size_t size = elements.size();
    for (std::size_t i = 0; i < size; i += 2) {
        deque.push_back(source[i]);
        deque.push_front(source[i + 1]);
    }
    std::size_t sum = 0;
    for (const auto& element : deque) {
        sum += weight(element);
    }
    for (std::size_t i = 0; i < size; ++i) {
        sum += weight(deque[i]);
    }
    for (std::size_t i = 0; i < size; ++i) {
        sum += weight(deque.front());
        deque.pop_front();
        deque.push_back(source[i]);
    }
    for (; !deque.empty(); deque.pop_back()) {
        sum += weight(deque.back());
    }
    bench::use(sum);
};

void compare_deques(const Table& table, std::size_t size) {
    using tenure::Deque;
    const std::vector<Number> numbers = random_numbers(size);
    const Texts texts = bench::random_texts(size);
    table.row<Deque<Number>, std::deque<Number>>("Deque of numbers", size, million, numbers,
                                                 numbers, exercise_deque);
    table.row<Deque<std::string>, std::deque<std::string>>(
        "Deque of std::strings", size, million / 5, texts, texts, exercise_deque);
    Objects objects{size};
    std::ranges::shuffle(objects.shared, std::mt19937_64{});
    table.row<Deque<Ref<Number>>, std::deque<std::shared_ptr<Number>>>(
        "Deque of Refs", size, million / 5, objects.ours, objects.shared, exercise_deque);
}

} // namespace

int main(int count, char** arguments) {
    tenure::Heap heap{"-Xms512m -Xmx512m -XX:+AlwaysPreTouch"};
    const Table table{heap};
    const std::size_t sizes[] = {10, 1000, 100'000, million};
    const auto is_wanted = [&](std::size_t size) {
        return count < 2 || std::to_string(size) == arguments[1];
    };
    if (count > 2 || std::ranges::none_of(sizes, is_wanted)) {
        fmt::print(stderr, "Usage: bench_containers [10|1000|100000|1000000]\n");
        return 2;
    }
    bench::print_heading("std::");
    for (const std::size_t size : sizes) {
        if (is_wanted(size) && size < million) {
            compare_deques(table, size);
            compare_sets(table, size);
        }
        if (is_wanted(size) && size != 100'000) {
            compare_maps(table, size);
        }
    }
}
