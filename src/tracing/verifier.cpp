#include "tracing/verifier.hpp"

#include "os/mapped_vector.hpp"

#include <cstdarg>
#include <cstdio>

namespace tenure::detail {
namespace {

class Verifier {
public:
    Verifier(HeapMemory& memory, const VerifyRules& rules, VerifyRequest request)
        : memory_{memory}, regions_{memory.regions}, rules_{rules}, request_{request},
          heap_{regions_.touched()}, table_bytes_{heap_.size() / 64 + word_bytes},
          objects_{pointer_to<std::uint64_t>(os::map_or_die(table_bytes_, "the verifier"))} {}

    ~Verifier() { os::unmap({address_of(objects_), address_of(objects_) + table_bytes_}); }
    Verifier(const Verifier&) = delete;
    Verifier& operator=(const Verifier&) = delete;

    std::optional<Finding> run(RootTable& roots, CellTable& cells) {
        for (std::size_t region = 0; region < regions_.high_water() && !finding_; ++region) {
            find_objects(region);
        }
        for (std::size_t region = 0; region < regions_.high_water() && !finding_; ++region) {
            memory_.for_each_object(region, [&](Object object) {
                if (!finding_ && is_object(object.address())) {
                    check_object(object);
                }
            });
        }
        roots.for_each([&](const Word* root) {
            const Address target = address_in(ColouredWord{*root});
            if (const char* fault = target_fault(target)) {
                report("a Root points to %p, %s", pointer_to(target), fault);
            } else if (target != 0 && is_young(regions_.kind_at(target)) &&
                       !RootTable::is_remembered(root)) {
                report("a Root points to %p, which is young, but the Root is not remembered",
                       pointer_to(target));
            }
        });
        cells.for_each([&](const Cell& cell) {
            for (const Word bits : {cell.owner, cell.key, cell.value}) {
                const ColouredWord word{bits};
                if (const char* fault = target_fault(address_in(word))) {
                    report("a reference object, finalizer or WeakMap entry points to %p, %s",
                           pointer_to(address_in(word)), fault);
                }
            }
        });
        return finding_;
    }

private:
    __attribute__((format(printf, 2, 3))) void report(const char* format, ...) {
        if (!finding_) {
            std::va_list arguments;
            va_start(arguments, format);
            std::vsnprintf(finding_.emplace().data(), sizeof(Finding), format, arguments);
            va_end(arguments);
        }
    }

    void report_field(Object object, Address field, const char* what, Address target,
                      const char* fault) {
        report("object %p of type %.300s, field at offset %zu: %s to %p, %s",
               pointer_to(object.address()), object.layout().info->name.c_str(),
               field - object.address(), what, pointer_to(target), fault);
    }

    std::uint64_t& bits_at(Address address) const {
        return objects_[(address - heap_.start) / block_bytes];
    }

    [[nodiscard]] bool is_object(Address address) const {
        return heap_.contains(address) && address % word_bytes == 0 &&
               (bits_at(address) & bit_of(address)) != 0;
    }

    /// The object that `address` points to, into or just past, if any.
    [[nodiscard]] Object object_reached_by(Address address) const {
        if (!heap_.contains(address - 1) || regions_.kind_at(address - 1) == RegionKind::free) {
            return {};
        }
        const std::size_t region = regions_.index_of(address - 1);
        Address at = regions_.kind(region) == RegionKind::humongous_tail ||
                             regions_.kind(region) == RegionKind::humongous
                         ? regions_.humongous_object(region).address()
                         : align_down(address, word_bytes);
        while (at > regions_[region].span.start && !is_object(at)) {
            at -= word_bytes;
        }
        return is_object(at) && at <= address && address <= Object{at}.extent().end ? Object{at}
                                                                                    : Object{};
    }

    /// Invariant "walkable": chunks tile the region, and each has a sound header.
    void find_objects(std::size_t region) {
        const RegionKind kind = regions_.kind(region);
        const Span span = regions_[region].span;
        if (kind == RegionKind::humongous) {
            const Address end = span.start + regions_[region].run * regions_.region_bytes();
            check_chunk(regions_.humongous_object(region), end, {});
        } else if (is_walkable(kind)) {
            Object previous;
            for (Address start = span.start; start < span.end && !finding_;) {
                const Object chunk = Object::starting_at(start);
                start += check_chunk(chunk, span.end, previous);
                previous = is_object(chunk.address()) ? chunk : previous;
            }
        }
    }

    std::size_t check_chunk(Object chunk, Address end, Object previous) {
        const Header header = chunk.header();
        const std::size_t room = end - chunk.start();
        bool sound =
            !header.is_forwarded() && !header.is_kept() &&
            (header.is_filler() || header.type() == blank_type || chunk.layout().info != nullptr);
        if (sound && !header.is_filler()) {
            sound = room >= chunk.layout().bytes &&
                    (chunk.layout().element_bytes == 0 || chunk.length() < room);
        }
        const std::size_t bytes = sound ? chunk_bytes(chunk.start()) : 0;
        if (bytes == 0 || bytes > room) {
            report("object %p has a corrupt header or length (header %#llx); the object before it "
                   "is %p of type %.300s",
                   pointer_to(chunk.address()), static_cast<unsigned long long>(header.bits),
                   pointer_to(previous.address()),
                   previous ? previous.layout().info->name.c_str() : "none");
        } else if (!header.is_filler() && !rules_.is_condemned(chunk)) {
            bits_at(chunk.address()) |= bit_of(chunk.address());
        }
        return bytes;
    }

    [[nodiscard]] Address address_in(ColouredWord word) const {
        const Address unmoved = word.has_target() ? word.stale_target().unmoved() : 0;
        return heap_.contains(unmoved) ? rules_.current_address(word) : unmoved;
    }

    /// Invariant "closed": a reference is null or the address of an object.
    [[nodiscard]] const char* target_fault(Address target) const {
        if (target == 0 || is_object(target)) {
            return nullptr;
        }
        if (!regions_.span().contains(target)) {
            return "which is outside this heap: a stack object, another heap's object, or garbage";
        }
        return "which is not the start of an object: a base class that is not at offset zero, a "
               "member, or freed memory";
    }

    /// Invariant "remembered": an old slot is armed and points to no young object, or has a card.
    [[nodiscard]] const char* generation_fault(Slot slot, ColouredWord word, Address target) const {
        if (memory_.cards[0].contains(slot) || memory_.cards[1].contains(slot)) {
            return nullptr;
        }
        if (target != 0 && is_young(regions_.kind_at(target))) {
            return "which is young, but the slot is not remembered";
        }
        if (const std::size_t region = regions_.index_of(target);
            target != 0 && memory_.sets.is_watched(region) && rules_.has_complete_set(region) &&
            region != regions_.index_of(slot.address()) && !memory_.noted.contains(slot) &&
            !memory_.immortals.contains(target)) {
            return "whose region's remembered set lacks the slot";
        }
        if (!word.has_any(request_.store_bad)) {
            return "but the slot is neither armed nor remembered: was it overwritten without a "
                   "Ref?";
        }
        return nullptr;
    }

    void check_object(Object object) {
        const bool old = is_old(regions_.kind_at(object.address()));
        Address unlisted_end = object.extent().end;
        object.for_each_slot([&](Slot slot) {
            const ColouredWord word = load_slot(slot); // once: a real-time thread runs on
            const Address target = address_in(word);
            const char* fault = target_fault(target);
            if (fault == nullptr && target != 0 && !word.has_any(present_bit)) {
                fault = "but the word has no colour";
            }
            if (fault == nullptr && old && !word.is_immediate()) {
                fault = generation_fault(slot, word, target);
            }
            if (fault != nullptr) {
                report_field(object, slot.address(), "a Ref", target, fault);
            }
            check_unlisted(object, {slot.address() + slot.bytes(), unlisted_end});
            unlisted_end = slot.address();
        });
        check_unlisted(object, {object.address(), unlisted_end});
    }

    // A suspended thread may be writing plain data.
    __attribute__((no_sanitize("thread"))) void check_unlisted(Object object, Span words) {
        const TypeInfo* const info = object.layout().info;
        if (!request_.check_refs || info == nullptr || info->numbers_only || info->has_raw_words) {
            return;
        }
        const bool moves = is_movable(regions_.kind_at(object.address()));
        // A narrow word could not be told from a number, so only whole words are looked at.
        for (Address at = align_up(words.start, word_bytes); at + word_bytes <= words.end;
             at += word_bytes) {
            const Word word = *reinterpret_cast<const volatile Word*>(at);
            if (memory_.immortals.contains(word) || memory_.immortals.contains(word - 1)) {
                continue; // a plain pointer to such an object may be kept anywhere
            }
            if (const ColouredWord as_ref{word};
                as_ref.has_any(present_bit) && is_object(address_in(as_ref))) {
                report_field(object, at, "an unlisted Ref", address_in(as_ref),
                             "which no collector will see: add the member to Fields");
            } else if (const Object target = object_reached_by(word); target && target != object) {
                report_field(
                    object, at, "a raw pointer", word,
                    word == target.address()
                        ? "which may move or die: make the member a Ref and list it in "
                          "Fields"
                        : "inside an object that may move or die, as in a string_view or a "
                          "span: keep a Ref to that object and an offset");
            } else if (target && moves) {
                report_field(object, at, "a raw pointer", word,
                             "inside the object itself, which may move: keep an offset, or "
                             "specialise tenure::immovable");
            }
        }
    }

    HeapMemory& memory_;
    Regions& regions_;
    const VerifyRules& rules_;
    const VerifyRequest request_;
    const Span heap_; ///< the part that has ever been used
    const std::size_t table_bytes_;
    std::uint64_t* const objects_; ///< a bit at each object's address
    std::optional<Finding> finding_;
};

} // namespace

std::optional<Finding> verify_heap(HeapMemory& memory, RootTable& roots, CellTable& cells,
                                   const VerifyRules& rules, VerifyRequest request) {
    return Verifier{memory, rules, request}.run(roots, cells);
}

} // namespace tenure::detail
