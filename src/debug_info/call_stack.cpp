// The C++ runtime's unwinder interprets a function's call frame information anew for each frame,
// which would be most of a sample's cost. So on x86-64 the rule for each return address is cached,
// and the runtime is left the stacks that have an unusual frame.
#include "debug_info/call_stack.hpp"

#include "debug_info/frame_rule.hpp"
#include "os/memory.hpp"
#include "os/own_stack.hpp"

#include <algorithm>
#include <atomic>
#include <unwind.h>

namespace tenure::detail {
namespace {

/// The rules that were needed lately. Each entry is one word that has its own key, so relaxed
/// accesses pair with nothing.
class FrameRuleCache {
public:
    FrameRule rule_for(Address return_address) {
        // The entry's place tells the rest of the address.
        const std::uint64_t key = return_address >> index_bits;
        std::atomic<std::uint64_t>& entry = entries_[(return_address ^ key) % entries_.size()];
        if (const std::uint64_t word = entry.load(std::memory_order_relaxed);
            word >> rule_bits == key) [[likely]] {
            return unpack(word);
        }
        // A call may be its function's last instruction, so the address after it will not do.
        const FrameRule rule = frame_rule_at(return_address - 1);
        if (key >> (64 - rule_bits) == 0 && rule.cfa_words >> cfa_bits == 0 &&
            rule.saved_frame_pointer_words >> saved_bits == 0) {
            entry.store(key << rule_bits | pack(rule), std::memory_order_relaxed);
        }
        return rule;
    }

private:
    static constexpr unsigned index_bits = 12;
    static constexpr unsigned kind_bits = 2;
    static constexpr unsigned saved_bits = 6;
    static constexpr unsigned cfa_bits = 21;
    static constexpr unsigned rule_bits = kind_bits + saved_bits + cfa_bits;

    static std::uint64_t pack(const FrameRule& rule) {
        return (rule.cfa_words << saved_bits | rule.saved_frame_pointer_words) << kind_bits |
               static_cast<std::uint64_t>(rule.kind);
    }

    static FrameRule unpack(std::uint64_t word) {
        const auto cut = [&word](unsigned bits) {
            return std::exchange(word, word >> bits) % (std::uint64_t{1} << bits);
        };
        FrameRule rule{static_cast<FrameRule::Kind>(cut(kind_bits))};
        rule.saved_frame_pointer_words = cut(saved_bits);
        rule.cfa_words = cut(cfa_bits);
        return rule;
    }

    std::array<std::atomic<std::uint64_t>, std::size_t{1} << index_bits> entries_{};
};

constinit FrameRuleCache frame_rules;

/// Outside `known`, it asks the kernel, and `known` becomes that page.
bool can_read(Address word, Span& known) {
    if (known.contains(word)) [[likely]] {
        return true;
    }
    const Address page = align_down(word, os::page_bytes());
    known = {page, page + os::page_bytes()};
    return os::is_readable(word);
}

} // namespace

// NOLINTNEXTLINE(*-member-init): clearing the frames would cost as much as finding them
__attribute__((noinline)) CallStack::CallStack([[maybe_unused]] Span own_stack) {
    const Address caller = address_of(__builtin_return_address(0));
#if defined(__x86_64__)
    // Asking for it gives this function a frame pointer, with the caller's saved there.
    const auto* const own_frame = static_cast<const Address*>(__builtin_frame_address(0));
    const bool is_on_own_stack = own_stack.contains(address_of(own_frame));
    const bool is_whole =
        walk({caller, address_of(own_frame + 2), *own_frame}, is_on_own_stack ? own_stack : Span{});
    // A coroutine's outermost return address may be anything, and the runtime would read there.
    if (is_whole || !is_on_own_stack) {
        return;
    }
#endif
    unwind_from(caller);
}

// A rule outlives a library that is unloaded, so no read is taken on trust.
__attribute__((no_sanitize("address"))) bool CallStack::walk(Registers frame, Span readable) {
    using enum FrameRule::Kind;
    while (size_ < max_frames && frame.instruction != 0) {
        frames_[size_++] = frame.instruction;
        const FrameRule rule = frame_rules.rule_for(frame.instruction);
        if (rule.kind == unusual || rule.kind == outermost) {
            return rule.kind == outermost;
        }
        const Address cfa =
            (rule.kind == from_stack_pointer ? frame.stack_pointer : frame.frame_pointer) +
            rule.cfa_words * word_bytes;
        const std::uint64_t words_read = std::max<std::uint64_t>(rule.saved_frame_pointer_words, 1);
        const Address lowest_read = cfa - words_read * word_bytes;
        if (lowest_read < frame.stack_pointer || cfa % word_bytes != 0 ||
            !can_read(lowest_read, readable) || !can_read(cfa - word_bytes, readable)) {
            return false;
        }
        const Address* const above = pointer_to<const Address>(cfa);
        if (rule.saved_frame_pointer_words != 0) {
            frame.frame_pointer = *(above - rule.saved_frame_pointer_words);
        }
        frame.instruction = above[-1];
        frame.stack_pointer = cfa;
    }
    return true;
}

void CallStack::unwind_from(Address instruction) {
    size_ = 0;
    frames_[0] = instruction;
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* erased) {
            CallStack& self = *static_cast<CallStack*>(erased);
            const Address found = _Unwind_GetIP(context);
            if (found != 0 && (self.size_ != 0 || found == self.frames_[0])) {
                self.frames_[self.size_++] = found;
            }
            return self.size_ < max_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        this);
}

void CallStack::fold_recursion() {
    Address* end = frames_.data();
    for (const Address frame : frames()) {
        end = std::find(frames_.data(), end, frame);
        *end++ = frame;
    }
    size_ = static_cast<std::size_t>(end - frames_.data());
}

} // namespace tenure::detail
