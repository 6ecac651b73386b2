// HashMap beside std::unordered_map. TENURE_OPTIONS chooses the collector.

#include "keyed_work.hpp"

#include <tenure/tenure.hpp>

#include <random>
#include <string>
#include <unordered_map>

namespace {

using tenure::Ref;

/// A time is for one entry's share of exercise(). Small maps are made many times in each round.
template <class OurKey, class TheirKey>
void compare_maps(const char* name, const tenure::Vector<OurKey>& our_keys,
                  const std::vector<TheirKey>& their_keys) {
    constexpr std::size_t least_entries = 200'000;
    const std::size_t entries = our_keys.size() / 2;
    const std::size_t maps = std::max<std::size_t>(1, least_entries / entries);
    bench::compare(
        fmt::format("{} {}", entries, name), entries * maps,
        [&] {
            for (std::size_t i = 0; i < maps; ++i) {
                bench::exercise(*tenure::make<tenure::HashMap<OurKey, std::size_t>>(), our_keys,
                                entries);
            }
        },
        [&] {
            for (std::size_t i = 0; i < maps; ++i) {
                std::unordered_map<TheirKey, std::size_t> map;
                bench::exercise(map, their_keys, entries);
            }
        });
}

template <class NextNumber>
void compare_numbers(const char* name, std::size_t entries, NextNumber next) {
    std::vector<std::uint64_t> keys(2 * entries);
    std::ranges::generate(keys, next);
    compare_maps(name, tenure::Vector<std::uint64_t>(keys.begin(), keys.end()), keys);
}

void compare_strings(std::size_t entries) {
    const std::vector<std::string> theirs = bench::random_texts(2 * entries);
    compare_maps("strings", bench::as_strings(theirs), theirs);
}

void compare_objects(std::size_t entries) {
    tenure::Vector<Ref<long>> ours;
    std::vector<std::unique_ptr<long>> objects;
    std::vector<long*> theirs;
    while (theirs.size() < 2 * entries) {
        ours.push_back(tenure::make<long>());
        theirs.push_back(objects.emplace_back(std::make_unique<long>()).get());
    }
    std::ranges::shuffle(ours, std::mt19937_64{});
    std::ranges::shuffle(theirs, std::mt19937_64{});
    compare_maps("objects", ours, theirs);
}

} // namespace

int main() {
    const tenure::Heap heap{"-Xms512m -Xmx512m"};
    bench::print_heading("std::unordered_map");
    for (const std::size_t entries : {1000, 500'000}) {
        compare_numbers("random numbers", entries, std::mt19937_64{});
        // The standard map's best case: it does not hash integers, so these never collide.
        compare_numbers("consecutive numbers", entries, [next = 0U]() mutable { return next++; });
        compare_strings(entries);
        compare_objects(entries);
    }
}
