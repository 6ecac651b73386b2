#include "leaks/root_path.hpp"

#include "object/fields.hpp"
#include "os/output.hpp"
#include "os/symbols.hpp"
#include "os/thread.hpp"
#include "os/thread_id.hpp"

#include <unistd.h>

namespace tenure {
namespace detail {
namespace {

/// The order in which holders are tried. The asking thread has just walked to the object, so its
/// stack is full of pointers along the way, which say nothing of a leak.
enum class HolderRank { named_root, other, own_stack, queue };

HolderRank rank_of(const RootHolder& holder, pid_t caller) {
    switch (holder.kind) {
    case RootPath::Start::root:
        return holder.name.empty() ? HolderRank::other : HolderRank::named_root;
    case RootPath::Start::stack:
        return holder.thread == caller ? HolderRank::own_stack : HolderRank::other;
    case RootPath::Start::fiber_or_pin:
    case RootPath::Start::native_block:
    case RootPath::Start::global:
        return HolderRank::other;
    default:
        return HolderRank::queue;
    }
}

std::string start_text(const RootPath& path) {
    switch (path.start) {
    case RootPath::Start::root:
        return (path.name.empty() ? "a Root" : os::text("the Root \"%s\"", path.name.c_str())) +
               (path.root_copies > 1 ? os::text(" (%zu copies)", path.root_copies) : "");
    case RootPath::Start::stack:
        return os::text("the stack of thread \"%s\" (id %d)", path.name.c_str(), path.thread_id);
    case RootPath::Start::fiber_or_pin:
        return "a sleeping fiber or a pin";
    case RootPath::Start::native_block:
        return "the scanned " + path.name;
    case RootPath::Start::global:
        return "the global " + path.name;
    case RootPath::Start::finalizer_queue:
        return "the finalizer queue";
    case RootPath::Start::reference_queue:
        return "a reference on its way to its queue";
    case RootPath::Start::caller:
        break;
    }
    return os::text("only the caller, thread \"%s\" (id %d)", path.name.c_str(), path.thread_id);
}

std::string link_text(const RootPath::Step& step) {
    switch (step.link) {
    case RootPath::Link::field:
        return (step.field.starts_with('[') ? "" : ".") + step.field + " ";
    case RootPath::Link::soft_reference:
        return "(soft reference) ";
    case RootPath::Link::entry_of_map:
        return "(WeakMap entry, while its key lives) ";
    case RootPath::Link::entry_of_key:
        return "(WeakMap entry with this key) ";
    case RootPath::Link::start:
        break;
    }
    return "";
}

} // namespace

void PathRecord::find(const HeapGraph& graph, Object goal) {
    const pid_t caller = os::thread_id();
    GraphSearch search{graph, GraphSearch::Paths::remember};
    const auto start_at = [&](HolderRank rank) {
        graph.for_each_holder([&](const RootHolder& holder) {
            if (rank_of(holder, caller) != rank) {
                return;
            }
            for (const Object object : holder.objects) {
                if (object != goal || rank != HolderRank::own_stack) {
                    search.start_at(object);
                }
            }
        });
    };
    start_at(HolderRank::named_root);
    start_at(HolderRank::other);
    search.follow_strong(goal);
    start_at(HolderRank::own_stack);
    search.follow_all(goal);
    start_at(HolderRank::queue);
    search.follow_all(goal);

    thread_ = caller;
    if (!search.has_found(goal)) {
        steps_.push_back({{goal}, goal.layout().info});
        return;
    }
    const auto findings = search.findings();
    GraphSearch::Finding at = *std::ranges::find(findings, goal, &GraphSearch::Finding::object);
    for (;; at = findings[at.from]) {
        steps_.push_back({at, at.object.layout().info});
        if (at.link == RootPath::Link::start) {
            break;
        }
    }
    std::optional<HolderRank> best;
    graph.for_each_holder([&](const RootHolder& holder) {
        const HolderRank rank = rank_of(holder, caller);
        if ((!best || rank < *best) && (at.object != goal || rank != HolderRank::own_stack) &&
            std::ranges::find(holder.objects, at.object) != holder.objects.end()) {
            best = rank;
            start_ = holder.kind;
            thread_ = holder.thread;
            copies_ = holder.copies;
            name_.clear();
            name_.append(holder.name);
        }
    });
}

RootPath PathRecord::to_path() const {
    RootPath path;
    path.start = start_;
    path.thread_id = thread_;
    path.root_copies = copies_;
    path.name = thread_ != 0 ? os::thread_name(getpid(), thread_).data()
                             : std::string{name_.begin(), name_.end()};
    if (start_ == RootPath::Start::global) {
        path.name = os::demangled(path.name);
    }
    for (std::size_t i = steps_.size(); i-- > 0;) {
        const GraphSearch::Finding& finding = steps_[i].finding;
        const bool by_field = finding.link == RootPath::Link::field;
        path.steps.push_back({finding.link,
                              by_field ? field_name_at(*steps_[i + 1].type, finding.offset) : "",
                              steps_[i].type->name, finding.object.address()});
    }
    return path;
}

} // namespace detail

std::string RootPath::text() const {
    std::string lines = detail::start_text(*this) + "\n";
    for (auto step = steps.begin(); step != steps.end();) {
        const auto run_end = std::find_if(step, steps.end(), [&](const Step& other) {
            return other.link != step->link || other.field != step->field ||
                   other.type != step->type;
        });
        lines += "  " + detail::link_text(*step) + "-> " + step->type;
        lines += run_end - step > 1 ? detail::os::text(" (%td times)\n", run_end - step) : "\n";
        step = run_end;
    }
    return lines;
}

} // namespace tenure
