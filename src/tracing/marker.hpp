#pragma once

#include "references/waiters.hpp"
#include "roots/root_table.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/assists.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/inbox.hpp"
#include "tracing/work_queues.hpp"

namespace tenure::detail {

/// Marks all that is reachable from the objects it is given, in a pause or beside the program.
///
/// An object is marked when it is popped, by which time its header has been prefetched. Shading an
/// object is therefore only a push, and an object may be pushed more than once.
class Marker {
public:
    using Stack = WorkQueues::Stack;

    /// `max_workers` includes any Assists.
    Marker(HeapMemory& memory, unsigned max_workers)
        : memory_{memory}, queues_{max_workers}, inbox_{memory.regions.span(),
                                                        memory.regions.max_bytes()} {}

    /// Shades `objects`. Any thread may call it, at any time.
    void offer(std::span<const Address> objects) { inbox_.add(objects); }

    // The rest is for the thread that leads the marking.

    void add(Object object) { queues_.stack(0).push_back(object.address()); }
    void add(std::span<const Address> objects) { queues_.stack(0).append(objects); }

    /// What one worker of gather() has found.
    class Finds;

    /// Calls `find(Finds&)` on each worker, and adds the objects that those calls push.
    template <class Find>
    void gather(WorkerPool& workers, Find&& find);

    /// Adds what the Roots lead to. `make_follower` is as for drain().
    template <class MakeFollower>
    void add_roots(WorkerPool& workers, const RootTable& roots, MakeFollower&& make_follower) {
        RootTable::Cursor cursor = RootTable::Cursor::over_all(roots);
        gather(workers, [&](auto& found) {
            auto follow = make_follower();
            const auto push_target = [&](Slot slot) {
                if (const Address target = follow(slot); target != 0) {
                    found.push_back(target);
                }
            };
            cursor.visit_pages(push_target);
        });
    }

    /// For a worker of gather() that scans an object which was marked by other means.
    template <class Found>
    void note_marked(Object object, Found& found) {
        object.layout().note_instance();
        if (!waiters.empty()) [[unlikely]] {
            waiters.wake(object.address(), found);
        }
    }

    [[nodiscard]] bool has_work() { return !queues_.stack(0).empty() || !inbox_.empty(); }

    /// Forgets an unfinished marking.
    void abandon() {
        while (has_work()) {
            take_offers(queues_.stack(0));
            queues_.stack(0).reset();
        }
        waiters.clear();
    }

    /// Marks until nothing is left, and returns true, or until it is interrupted. Each worker calls
    /// `make_follower()` for a function from a slot to the address to mark, or 0.
    template <class MakeFollower>
    bool drain(WorkerPool& workers, MakeFollower&& make_follower,
               const Interrupt& interrupt = never) {
        while (has_work()) {
            if (interrupt()) {
                return false;
            }
            workers.run([&](unsigned worker) {
                auto follow = make_follower();
                if (workers.size() == 1) {
                    work<false>(worker, follow, interrupt);
                } else {
                    work<true>(worker, follow, interrupt);
                }
            });
            queues_.regroup();
        }
        return true;
    }

    /// The same without interruption, and with the help of the program's threads once one offers
    /// it.
    template <class MakeFollower>
    void drain_with_help(WorkerPool& workers, MakeFollower&& make_follower, Assists& assists) {
        const auto work_as = [&](unsigned worker, const Interrupt& interrupt) {
            auto follow = make_follower();
            work<true>(worker, follow, interrupt);
        };
        drain(workers, make_follower, [&] { return assists.has_offers(); });
        while (has_work()) {
            {
                const Assists::Invitation invitation{
                    assists, [&](unsigned seat, const Interrupt& time_is_up) {
                        work_as(workers.size() + seat, time_is_up);
                    }};
                workers.run([&](unsigned worker) { work_as(worker, never); });
            }
            queues_.regroup();
        }
    }

    /// The ephemerons and soft references that wait for an object. Each newly marked one is looked
    /// up here.
    Waiters waiters;

private:
    /// Tags an entry that is not an object but the next element of a humongous array to scan.
    static constexpr Address rest_of_array = 1;

    /// For a worker whose stack is empty. Says whether it now has work.
    bool take_offers(Stack& stack) {
        if (!inbox_.empty()) {
            inbox_.move_to(stack);
        }
        return !stack.empty();
    }

    template <bool Shared, class Follow>
    void work(unsigned worker, Follow& follow, const Interrupt& interrupt) {
        constexpr unsigned look_ahead = 16;
        constexpr unsigned entries_per_check = 256;
        Stack& stack = queues_.stack(worker);
        std::array<Address, look_ahead> ahead{};
        unsigned head = 0;
        unsigned tail = 0;
        queues_.enter();
        do {
            while (head != tail || !stack.empty()) {
                for (; tail - head < look_ahead && !stack.empty(); ++tail) {
                    const Address entry = stack.pop_back();
                    __builtin_prefetch(pointer_to(entry - word_bytes), 1);
                    memory_.marks.prefetch(entry);
                    ahead[tail % look_ahead] = entry;
                }
                visit<Shared>(ahead[head++ % look_ahead], stack, follow);
                if constexpr (Shared) {
                    queues_.share_if_wanted(worker, stack);
                }
                if (head % entries_per_check == 0 && interrupt()) [[unlikely]] {
                    while (head != tail) {
                        stack.push_back(ahead[head++ % look_ahead]);
                    }
                    queues_.leave();
                    return;
                }
            }
        } while (take_offers(stack) || queues_.steal(worker, interrupt));
    }

    template <bool Shared, class Follow>
    TENURE_INLINE void visit(Address entry, Stack& stack, Follow& follow) {
        const auto push_target = [&](Slot slot) __attribute__((always_inline)) {
            if (const Address target = follow(slot); target != 0) {
                stack.push_back(target);
            }
        };
        if ((entry & rest_of_array) != 0) [[unlikely]] {
            scan_array_part(entry - rest_of_array, stack, push_target);
            return;
        }
        // Testing first keeps a popular object's bitmap word shared among the workers' caches.
        if (Shared && memory_.marks.is_marked(entry)) {
            return;
        }
        const Object object{entry};
        const Layout& layout = object.layout();
        const std::size_t bytes = object.size(layout);
        const bool humongous = bytes >= memory_.regions.humongous_bytes();
        const Address body_end = humongous ? entry + word_bytes : object.start() + bytes;
        if (!memory_.marks.mark<Shared>({entry, body_end})) {
            return;
        }
        layout.note_instance();
        if (!waiters.empty()) [[unlikely]] {
            waiters.wake(entry, stack);
        }
        if (humongous && layout.shape >= Layout::Shape::reference_array) [[unlikely]] {
            stack.push_back(object.start() + layout.bytes + rest_of_array);
            object.for_each_field_slot(layout, push_target);
        } else {
            object.for_each_slot(layout, push_target);
        }
    }

    template <class Visit>
    __attribute__((noinline)) void scan_array_part(Address from, Stack& stack, Visit& visit_slot) {
        constexpr std::size_t part_bytes = 2 * kib;
        const Object array = memory_.regions.humongous_object(memory_.regions.index_of(from - 1));
        const Layout& layout = array.layout();
        const Address elements = array.start() + layout.bytes;
        const std::size_t first = (from - elements) / layout.element_bytes;
        const std::size_t last =
            std::min(array.length(), first + 1 + part_bytes / layout.element_bytes);
        if (last < array.length()) {
            stack.push_back(elements + last * layout.element_bytes + rest_of_array);
        }
        array.for_each_element_slot(layout, first, last, visit_slot);
    }

    HeapMemory& memory_;
    WorkQueues queues_;
    Inbox inbox_;
};

/// The SATB queue of one thread: collects its shaded objects, and offers them to a marker in
/// batches.
class ShadeBuffer {
public:
    void shade(Marker& marker, Address object) {
        objects_[count_++] = object;
        if (count_ == objects_.size()) {
            flush(marker);
        }
    }

    void flush(Marker& marker) { marker.offer({objects_.data(), std::exchange(count_, 0)}); }

private:
    std::size_t count_ = 0;
    std::array<Address, 255> objects_{};
};

/// Every slot of a scan may point to the same object. So what is past a limit goes to the inbox,
/// which bounds its memory by dropping duplicates.
class Marker::Finds {
public:
    Finds(Marker& marker, unsigned index)
        : worker{index}, marker_{marker}, stack_{marker.queues_.stack(index)} {}
    ~Finds() { spilled_.flush(marker_); }
    Finds(const Finds&) = delete;
    Finds& operator=(const Finds&) = delete;

    void push_back(Address object) {
        if (stack_.size() < 16 * kib) [[likely]] {
            stack_.push_back(object);
        } else {
            spilled_.shade(marker_, object);
        }
    }

    const unsigned worker;

private:
    Marker& marker_;
    Stack& stack_;
    ShadeBuffer spilled_;
};

template <class Find>
void Marker::gather(WorkerPool& workers, Find&& find) {
    workers.run([&](unsigned worker) {
        Finds found{*this, worker};
        find(found);
    });
    queues_.regroup();
}

} // namespace tenure::detail
