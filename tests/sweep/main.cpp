// Runs each call on managed arrays while a collection moves all that is not pinned, and compares
// the outcome with that of the same call on std::vectors.
//
// Usage: sweep [COLLECTIONS_IN_EACH_CALL [SEED]]

#include "calls.hpp"
#include "freezer.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>

namespace sweep {
namespace {

using tenure::Array;
using tenure::Root;

/// What stands for a `T` in a std::vector.
template <class T>
using Plain = std::conditional_t<std::is_same_v<T, Boxed>, std::uint32_t, T>;

template <class T>
using Vectors = std::array<std::vector<Plain<T>>, 3>;

template <class T>
using Arrays = std::array<Root<Array<T>>, 3>;

template <class T>
Plain<T> value_of(const T& element) {
    if constexpr (std::is_same_v<T, Boxed>) {
        return *element.number;
    } else {
        return element;
    }
}

template <class T>
__attribute__((noinline)) Arrays<T> make_arrays(const Vectors<T>& values) {
    Arrays<T> arrays;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        // A register also pins what lies just before it, which must not be the previous array.
        tenure::make_array<char>(512);
        arrays[i] = tenure::make_array<T>(values[i].size());
        std::transform(values[i].begin(), values[i].end(), arrays[i]->begin(), [](Plain<T> value) {
            if constexpr (std::is_same_v<T, Boxed>) {
                return Boxed{tenure::make<std::uint32_t>(value)};
            } else {
                return value;
            }
        });
    }
    return arrays;
}

template <class T>
__attribute__((noinline)) void copy_arrays(const Arrays<T>& from, const Arrays<T>& to) {
    for (std::size_t i = 0; i < from.size(); ++i) {
        std::copy(from[i]->begin(), from[i]->end(), to[i]->begin());
    }
}

template <class T>
__attribute__((noinline)) bool hold(const Arrays<T>& arrays, const Vectors<T>& values) {
    return std::equal(arrays.begin(), arrays.end(), values.begin(), [](auto& array, auto& vector) {
        return std::equal(array->begin(), array->end(), vector.begin(),
                          [](const T& a, Plain<T> b) { return value_of(a) == b; });
    });
}

/// Where the arrays start. No collector looks at a global, so this pins nothing.
std::array<void* volatile, 3> places{};

/// Returns how many have moved since the last call.
template <class T>
__attribute__((noinline)) unsigned locate(const Arrays<T>& arrays) {
    unsigned moved = 0;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        moved += places[i] != arrays[i]->data() ? 1 : 0;
        places[i] = arrays[i]->data();
    }
    return moved;
}

/// Overwrites the dead part of the stack, where stale pointers would pin the arrays.
__attribute__((noinline)) void scrub_stack() {
    std::array<char, 8192> dead_frames;
    explicit_bzero(dead_frames.data(), dead_frames.size());
}

template <class T>
__attribute__((noinline)) long run_inside(Freezer& freezer, const Call<T>& call, long n) {
    auto* const a = static_cast<T*>(places[0]);
    auto* const b = static_cast<T*>(places[1]);
    auto* const out = static_cast<T*>(places[2]);
    freezer.inside = true;
    const long result = call.run(a, b, out, n);
    freezer.inside = false;
    return result;
}

struct Tally {
    unsigned long collections = 0; ///< each of which began and ended inside a call
    unsigned long stops = 0;
    unsigned long moved_arrays = 0;
    unsigned long wrong_answers = 0;
};

/// All the calls under one collector.
class Sweep {
public:
    // The stress flag is there to overwrite what a collection frees.
    Sweep(const std::string& flag, unsigned long seed)
        : heap_{flag + " -Xms64m -Xmx64m -XX:GCStressInterval=1000000000"}, random_{seed} {}

    template <class T>
    void run(const char* type, const Calls<T>& calls, const Calls<Plain<T>>& plain_calls,
             unsigned long collections) {
        for (const Call<T>& call : calls) {
            const auto plain = std::find_if(plain_calls.begin(), plain_calls.end(), [&](auto& c) {
                return std::strcmp(c.name, call.name) == 0;
            });
            unsigned long wrong = 0;
            for (unsigned long i = 0; i < collections; ++i) {
                wrong += agrees(call, *plain) ? 0 : 1;
            }
            if (wrong != 0) {
                std::printf("%lu wrong of %lu, on %s: %s\n", wrong, collections, type, call.name);
            }
            tally.wrong_answers += wrong;
        }
    }

    /// Repeats the call until a collection falls inside it.
    template <class T>
    bool agrees(const Call<T>& call, const Call<Plain<T>>& plain) {
        const auto n = static_cast<long>((sizeof(T) == 1 ? 4000 : 500) + random_() % 500);
        const Vectors<T> input = make_input<T>(call.input, n);
        Vectors<T> expected = input;
        const auto start = std::chrono::steady_clock::now();
        const long answer =
            plain.run(expected[0].data(), expected[1].data(), expected[2].data(), n);
        const auto longest_delay =
            4 * (std::chrono::steady_clock::now() - start) + std::chrono::microseconds{20};

        // Only the freezer's collections happen, so `places` holds until the call.
        const Arrays<T> originals = make_arrays<T>(input);
        const Arrays<T> arrays = make_arrays<T>(input);
        long result = 0;
        do {
            freezer_.set_timer(std::chrono::nanoseconds(1 + random_() % longest_delay.count()));
            do {
                copy_arrays(originals, arrays);
                locate(arrays);
                scrub_stack();
                result = run_inside(freezer_, call, n);
            } while (!freezer_.has_fired() && freezer_.stops() == 0);
        } while (freezer_.stops() == 0);
        ++tally.collections;
        tally.stops += freezer_.stops();
        tally.moved_arrays += locate(arrays);
        return result == answer && hold(arrays, expected);
    }

    Tally tally;

private:
    template <class T>
    Vectors<T> make_input(Input input, long n) {
        Vectors<T> vectors;
        auto& [a, b, out] = vectors;
        for (long i = 0; i < n; ++i) {
            // Sorted ones rise by steps at slightly different places.
            const auto next = [&](const auto& earlier) {
                const long rising = 1 + (i * 126 + static_cast<long>(random_() % n)) / n;
                return input == Input::shuffled ? static_cast<Plain<T>>(1 + random_() % 127)
                                                : std::max(static_cast<Plain<T>>(rising),
                                                           i == 0 ? Plain<T>{} : earlier.back());
            };
            a.push_back(next(a));
            b.push_back(input >= Input::same ? a.back() : next(b));
        }
        if (input == Input::text) {
            a.back() = b.back() = 0;
        }
        out.assign(2 * a.size(), 1);
        return vectors;
    }

    tenure::Heap heap_;
    Freezer freezer_{heap_};
    std::minstd_rand random_;
};

/// Hides its pointers beyond any heuristic, to show that the sweep would notice.
long compare_disguised(char* a, char* b, char* /*out*/, long n) {
    static volatile char* volatile first = nullptr;
    static volatile char* volatile second = nullptr;
    first = a;
    second = b;
    long same = 0;
    for (long i = 0; i < n; ++i) {
        const char one = first[i];
        same += one == second[i] && one > 0 ? 1 : 0;
    }
    return same;
}

bool passes(const tenure::CollectorHelp& collector, unsigned long collections, unsigned long seed) {
    Sweep sweep{collector.flag, seed};
    const auto run = [&]<class T>(const char* type, const Calls<T>& calls) {
        sweep.run(type, calls, calls, collections);
    };
    run("char", c_string_functions());
    run("uint8_t", algorithms<std::uint8_t>());
    run("uint16_t", algorithms<std::uint16_t>());
    run("uint32_t", algorithms<std::uint32_t>());
    run("uint64_t", algorithms<std::uint64_t>());
    run("double", algorithms<double>());
    sweep.run("Ref", algorithms<Boxed>(), algorithms<std::uint32_t>(), collections);
    const Tally tally = sweep.tally;

    const Call<char> disguised{"disguised", Input::same, compare_disguised};
    unsigned tries = 1;
    constexpr unsigned most_tries = 200;
    while (tries < most_tries && sweep.agrees(disguised, disguised)) {
        ++tries;
    }
    std::printf("%s: %lu collections inside calls, %lu stops by signal, %lu arrays moved, %lu "
                "wrong answers; a disguised pointer showed at try %u\n",
                collector.flag.c_str(), tally.collections, tally.stops, tally.moved_arrays,
                tally.wrong_answers, tries);
    // Some calls leave an array unused, which nothing then pins.
    return tally.wrong_answers == 0 && tally.moved_arrays != 0 && tries < most_tries;
}

} // namespace
} // namespace sweep

int main(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const unsigned long collections = argc > 1 ? std::stoul(argv[1]) : 1;
    const unsigned long seed = argc > 2 ? std::stoul(argv[2]) : 1;
    bool passed = true;
    for (const tenure::CollectorHelp& collector : tenure::collector_help()) {
        passed = sweep::passes(collector, collections, seed) && passed;
    }
    return passed ? 0 : 1;
}
