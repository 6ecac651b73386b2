#include "support/collector_test.hpp"
#include "support/elements.hpp"
#include "support/run_length.hpp"

#include <deque>
#include <random>

// Vector and Deque beside a std::deque of numbers, under the same random operations.

namespace tenure::test {
namespace {

TENURE_SUITE(SequenceTwins);

static_assert(std::ranges::random_access_range<Deque<Ref<Node>>> &&
              std::ranges::random_access_range<const Deque<int>>);
static_assert(detail::moves<Deque<std::string>>);

/// A burst at either end, so that a Deque's blocks come and go, and its ring wraps around.
template <class T>
void change_ends(Deque<T>& deque, std::deque<long>& model, long number) {
    for (long i = 0; i < number / 8; ++i) {
        if (number % 4 == 0) {
            ASSERT_EQ(number_in(deque.emplace_front(element_for<T>(i))), i);
            model.push_front(i);
        } else if (number % 4 == 1) {
            ASSERT_EQ(number_in(deque.emplace_back(element_for<T>(i))), i);
            model.push_back(i);
        } else if (number % 4 == 2 && !model.empty()) {
            ASSERT_EQ(number_in(deque.front()), model.front());
            deque.pop_front();
            model.pop_front();
        } else if (!model.empty()) {
            ASSERT_EQ(number_in(deque.back()), model.back());
            deque.pop_back();
            model.pop_back();
        }
    }
}

template <class T>
void change_ends(Vector<T>& vector, std::deque<long>& model, long number) {
    vector.push_back(element_for<T>(number));
    model.push_back(number);
}

template <class Sequence>
void change_sequences(Sequence& sequence, std::deque<long>& model, std::mt19937_64& random) {
    using T = typename Sequence::value_type;
    const long number = static_cast<long>(random() % 1000) + 1;
    const auto at = static_cast<long>(random() % (model.size() + 1));
    const long count = std::min(number % 5, std::ssize(model) - at);
    switch (random() % 12) {
    case 0:
        ASSERT_EQ(number_in(*sequence.insert(sequence.begin() + at, element_for<T>(number))),
                  number);
        model.insert(model.begin() + at, number);
        break;
    case 1:
        sequence.insert(sequence.begin() + at, count, element_for<T>(number));
        model.insert(model.begin() + at, count, number);
        break;
    case 2:
        sequence.insert(sequence.begin() + at, {element_for<T>(number), element_for<T>(1)});
        model.insert(model.begin() + at, {number, 1});
        break;
    case 3: {
        const auto next = sequence.erase(sequence.begin() + at, sequence.begin() + at + count);
        ASSERT_EQ(next - sequence.begin(), at);
        model.erase(model.begin() + at, model.begin() + at + count);
        break;
    }
    case 4:
        if (number % 8 == 0) {
            sequence.resize(at + 10);
            model.resize(at + 10);
        }
        break;
    case 5:
        sequence.shrink_to_fit();
        break;
    case 6:
        sequence = Sequence{sequence};
        break;
    case 7:
        if (!model.empty()) {
            sequence.pop_back();
            model.pop_back();
        }
        break;
    case 8:
        if (at < std::ssize(model)) {
            sequence[at] = element_for<T>(number);
            model[at] = number;
        }
        break;
    default:
        change_ends(sequence, model, number);
    }
}

template <class Sequence>
void compare_with_std_deque(const std::string& flags, int stress_interval) {
    Heap heap{flags + " -XX:GCStressInterval=" + std::to_string(stress_interval)};
    std::mt19937_64 random{test_seed()};
    const Root sequence{make<Sequence>()};
    std::deque<long> model;
    const auto same = [](const auto& element, long number) { return number_in(element) == number; };
    for (std::size_t step = 0; step < scaled(1500); ++step) {
        ASSERT_NO_FATAL_FAILURE(change_sequences(*sequence, model, random));
        if (step % 100 == 0) {
            heap.collect_young(Stacks::ignore);
            ASSERT_TRUE(std::equal(sequence->rbegin(), sequence->rend(), model.rbegin(), same));
        }
        ASSERT_TRUE(
            std::equal(sequence->begin(), sequence->end(), model.begin(), model.end(), same))
            << "at step " << step;
    }
    heap.verify();
}

TEST_P(SequenceTwins, VectorOfNumbers) { compare_with_std_deque<Vector<long>>(flags(), 53); }
TEST_P(SequenceTwins, VectorOfRefs) { compare_with_std_deque<Vector<Ref<Node>>>(flags(), 53); }
TEST_P(SequenceTwins, VectorOfStructs) {
    compare_with_std_deque<Vector<LabelledNode>>(flags(), 53);
}
TEST_P(SequenceTwins, VectorOfStrings) { compare_with_std_deque<Vector<std::string>>(flags(), 53); }
TEST_P(SequenceTwins, DequeOfNumbers) { compare_with_std_deque<Deque<long>>(flags(), 53); }
TEST_P(SequenceTwins, DequeOfRefs) { compare_with_std_deque<Deque<Ref<Node>>>(flags(), 211); }
TEST_P(SequenceTwins, DequeOfStrings) { compare_with_std_deque<Deque<std::string>>(flags(), 53); }

} // namespace
} // namespace tenure::test
