#include "report/size_history.hpp"

#include <algorithm>

namespace tenure::report {
namespace {

std::optional<Change> rest_of(const std::optional<Change>& heap,
                              const std::optional<Change>& generation) {
    if (!heap || !generation) {
        return {};
    }
    const auto less = [](double whole, double part) { return std::max(whole - part, 0.0); };
    Change rest{less(heap->before, generation->before), less(heap->after, generation->after), {}};
    if (heap->capacity && generation->capacity) {
        rest.capacity = less(*heap->capacity, *generation->capacity);
    }
    return rest;
}

} // namespace

void SizeHistory::add(const Change& change, double time) {
    before.add({time, change.before / megabyte});
    after.add({time, change.after / megabyte});
    if (change.capacity) {
        capacity.add({time, *change.capacity / megabyte});
    }
    peak = std::max({peak, change.before / megabyte, change.after / megabyte});
}

void GenerationHistory::add(const Event& event, double time) {
    const auto& logged = event.generations;
    for (const auto& [role, other] :
         {std::pair{Role::young, Role::old}, {Role::old, Role::young}}) {
        if (const auto change = logged[role] ? logged[role] : rest_of(event.heap, logged[other])) {
            sizes[role].add(*change, time);
        }
    }
    // Its capacity is left out, since some JDKs give the reserved addresses as that.
    if (const auto& metadata = logged[Role::metadata]) {
        sizes[Role::metadata].add({metadata->before, metadata->after, {}}, time);
    }
}

} // namespace tenure::report
