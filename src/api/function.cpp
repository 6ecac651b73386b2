#include "barriers/slow_path.hpp"
#include "object/raw_word.hpp"
#include "os/valgrind.hpp"
#include "scopes/open_scopes.hpp"
#include "scopes/real_time_memory.hpp"

#include <tenure/function.hpp>
#include <tenure/pin.hpp>

namespace tenure::detail {
namespace {

constexpr const char* using_a_function = "made or called a Function";

/// A list holds its objects by no Ref until a collection has found them, and a scope's barriers see
/// only Refs. So a closure with captures of a scope holds an array of these: the list, and then
/// those objects.
struct ScopedCapture {
    Ref<void> object;
    using Fields = tenure::Fields<ScopedCapture, &ScopedCapture::object>;
};

template <class T>
T* if_of_type(void* object) {
    const Header header{read_field(type_handle<T>.header)};
    return object != nullptr && Object{address_of(object)}.header().type() == header.type()
               ? static_cast<T*>(object)
               : nullptr;
}

/// The words of a callable, in its closure.
class RawCaptures {
public:
    RawCaptures(const void* callable, std::size_t bytes)
        : thread_{running_thread(using_a_function)}, words_{address_of(callable),
                                                            address_of(callable) +
                                                                align_up(bytes, word_bytes)} {}

    /// Calls `visit(Address)` for those that may point to another object. Another thread's call may
    /// be healing a Ref among them, which leaves its address alone.
    template <class Visit>
    __attribute__((no_sanitize("address", "thread"))) void for_each(Visit&& visit) const {
        const Regions& regions = thread_.core.memory.regions;
        for (Address at = words_.start; at < words_.end; at += word_bytes) {
            Address word = *reinterpret_cast<const volatile Address*>(at);
            valgrind::make_defined({address_of(&word), address_of(&word + 1)});
            for_each_reading(word, regions.span(), [&](Address address) {
                // A std::string points into itself. No object ends at the heap's start.
                if (!Span{words_.start, words_.end + 1}.contains(address) &&
                    address != regions.span().start) {
                    visit(address);
                }
            });
        }
    }

    /// How many there are, or nothing if `list` has exactly those.
    [[nodiscard]] std::optional<std::size_t> count_unless_in(const CaptureList* list) const {
        const std::size_t listed = list == nullptr ? 0 : list->size() - 1;
        std::size_t count = 0;
        bool same = true;
        for_each([&](Address address) {
            ++count;
            same = same && count <= listed && (*list)[count].complement == ~address;
        });
        return same && count == listed ? std::nullopt : std::optional{count};
    }

    /// If they all point to objects that this thread has just made, makes `held` lead to those.
    [[nodiscard]] bool try_hold_at_once(Ref<void>& held) const {
        std::array<void*, 8> objects{};
        std::size_t count = 0;
        bool found_all = true;
        {
            const SlowPath path{using_a_function};
            thread_.poll();
            thread_.buffers.note_starts_densely();
            for_each([&](Address address) {
                const Object object = found_all && count < objects.size()
                                          ? thread_.buffers.own_new_object_at(address - 1)
                                          : Object{};
                found_all = static_cast<bool>(object);
                if (object) {
                    flag_as_captured(thread_.core.memory, object);
                    objects.at(count++) = pointer_to(object.address());
                }
            });
        }
        if (found_all && count > 1) {
            Array<Ref<void>>* const list = make_array<Ref<void>>(count);
            std::copy_n(objects.begin(), count, list->begin());
            held = list;
        } else if (found_all) {
            held = objects[0];
        }
        return found_all;
    }

    [[nodiscard]] CaptureList* make_list(std::size_t count) const {
        const Construction construction{type_handle<CaptureList>, count + 1, Placement::nursery};
        auto& list = *static_cast<CaptureList*>(construction.object());
        std::size_t filled = 0;
        for_each([&](Address address) { list.at(++filled).complement = ~address; });

        const SlowPath path{using_a_function};
        thread_.poll();
        thread_.core.captures.add(list, static_cast<std::size_t>(thread_.thread_id()));
        if (OpenScopes* const scopes = OpenScopes::if_open(thread_)) {
            scopes->publish(Object{address_of(&list)}, Route::capture_list,
                            OpenScopes::Evidence::suspicion);
        }
        return &list;
    }

    /// `list` itself, or an array of ScopedCaptures that starts with it.
    [[nodiscard]] void* with_scoped_objects(CaptureList* list) const {
        const auto scoped_object = [&](const Capture& capture) -> void* {
            const SlowPath path{using_a_function};
            const OpenScopes* const scopes = OpenScopes::if_open(thread_);
            return scopes == nullptr
                       ? nullptr
                       : pointer_to(scopes->levels.object_at(~capture.complement - 1).address());
        };
        const auto captures = std::span{*list}.subspan(1);
        if (thread_.scopes == nullptr || std::ranges::none_of(captures, scoped_object)) {
            return list;
        }
        Array<ScopedCapture>& all = *make_array<ScopedCapture>(list->size());
        all[0].object = list;
        for (std::size_t index = 1; index < all.size(); ++index) {
            all[index].object = scoped_object((*list)[index]);
        }
        return &all;
    }

    // A word that a call has not changed may have been stale, and now be an equal pointer to a
    // newer object. These two keep such an object.

    /// From the open scopes. `scoped` is null, or holds the list.
    void keep_suspects_from_scopes(const CaptureList& list,
                                   const Array<ScopedCapture>* scoped) const {
        for (std::size_t index = 1; thread_.scopes != nullptr && index < list.size(); ++index) {
            if (scoped != nullptr && (*scoped)[index].object != nullptr) {
                continue;
            }
            const SlowPath path{using_a_function};
            thread_.poll();
            OpenScopes* const scopes = OpenScopes::if_open(thread_);
            const Address address = ~list[index].complement;
            const Object object =
                scopes == nullptr ? Object{} : scopes->levels.object_at(address - 1);
            if (!object || !has(address)) {
                continue;
            }
            // A scope that refuses escapes would take each later store into the object for one.
            if (scopes->levels.innermost()->strict_depth != 0) {
                scopes->hand_over(Route::capture_list);
            } else {
                scopes->publish(object, Route::capture_list);
            }
        }
    }

    /// From a collector that has found nothing at its address.
    void have_suspects_looked_up(CaptureList& list) const {
        const auto has_no_object = [](const Capture& capture) { return capture.object == nullptr; };
        if (is_taken(list) && std::ranges::any_of(std::span{list}.subspan(1), has_no_object)) {
            const SlowPath path{using_a_function};
            thread_.poll();
            thread_.core.captures.add_again(list);
        }
    }

private:
    [[nodiscard]] bool has(Address wanted) const {
        bool found = false;
        for_each([&](Address address) { found = found || address == wanted; });
        return found;
    }

    HeapThread& thread_;
    const Span words_;
};

// A list is never changed, but replaced. So the store barrier sees what is no longer captured, and
// copies of a closure can share one.
void replace_list(Ref<void>& held, const RawCaptures& captures) {
    void* holder = held.get();
    const auto* const scoped = if_of_type<Array<ScopedCapture>>(holder);
    if (scoped != nullptr) {
        holder = (*scoped)[0].object.get();
    }
    CaptureList* const list = if_of_type<CaptureList>(holder);
    if (list != nullptr) {
        captures.keep_suspects_from_scopes(*list, scoped);
    }
    const auto count = captures.count_unless_in(list);
    if (count || holder != list) {
        held = count.value_or(0) == 0 ? nullptr
                                      : captures.with_scoped_objects(captures.make_list(*count));
    } else if (list != nullptr) {
        captures.have_suspects_looked_up(*list);
    } else {
        return;
    }
    // Invariant "no colour from the future": a thread that calls the closure next reads its
    // pointers with no barrier that would make it check in.
    running_thread(using_a_function).threads().wait_until_all_tripped();
}

/// Nothing needs holding there. But a call may have made a capture outlast its object.
__attribute__((no_sanitize("address"))) void check_captures(const RealTimeMemory& memory,
                                                            Span words) {
    for (Address at = words.start; at + word_bytes <= words.end; at += word_bytes) {
        if (const Address word = *pointer_to<const Address>(at); memory.is_scoped(word - 1)) {
            memory.check_lifetime(at, word - 1);
        }
    }
}

} // namespace

void hold_captures(Ref<void>& held, const void* callable, std::size_t bytes, WhenFull when_full) {
    if (const RealTimeMemory* const memory = own_real_time_memory) [[unlikely]] {
        return check_captures(*memory, {address_of(callable), address_of(callable) + bytes});
    }
    const RawCaptures captures{callable, bytes};
    try {
        // After a call, the next one must be able to tell that nothing has changed.
        if (when_full == WhenFull::keep || !captures.try_hold_at_once(held)) {
            replace_list(held, captures);
        }
    } catch (const std::exception&) {
        if (when_full != WhenFull::fail) {
            captures.for_each([](Address address) { add_pin(0, pointer_to(address)); });
        }
        if (when_full != WhenFull::keep) {
            throw;
        }
    }
}

void declare_raw_words(const void* callable, std::size_t bytes) noexcept {
    if (own_real_time_memory != nullptr) {
        return;
    }
    const Address start = address_of(callable);
    running_thread(using_a_function)
        .core.memory.raw_words.add({start, start + align_up(bytes, word_bytes)});
}

void throw_empty_function() { throw std::bad_function_call{}; }

} // namespace tenure::detail
