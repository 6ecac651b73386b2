#include "threads/stack_snapshot.hpp"

#include "object/raw_word.hpp"
#include "os/fatal.hpp"
#include "os/own_stack.hpp"
#include "os/valgrind.hpp"
#include "threads/stack_reader.hpp"

namespace tenure::detail {

bool StackSnapshot::scan(Span memory, void* fake_stack) {
    const auto consider = [this](Address /*at*/, Address word) {
        for_each_reading(word, heap_, [this](Address target) { words_.push_back(target); });
    };
    return StackReader{heap_, is_on_fiber_, consider}.read(memory, fake_stack);
}

void StackSnapshot::scan_frames(const Span* fiber, Address lowest) {
    const Span stack = fiber != nullptr ? *fiber : os::own_stack(lowest);
    const Address start = align_up(std::max(lowest, stack.start), word_bytes);
    may_be_nested_ = scan({start, stack.end}, own_fake_stack());
    if (may_be_nested_) {
        scan({os::own_stack(0).start, start}, own_fake_stack());
    }
}

__attribute__((noinline)) void StackSnapshot::scan_from_here(const Span* fiber) {
    const Address frame = address_of(__builtin_frame_address(0));
    if (!(fiber != nullptr ? *fiber : os::own_stack(frame)).contains(frame)) {
        fatal("a thread used the heap while running on a stack that is not its own: an alternate "
              "signal stack, or a fiber's without Fiber::switch_to() before the switch");
    }
    scan_frames(fiber, frame);
}

void StackSnapshot::scan_registers(const os::Interruption& interruption) {
    const std::span<const Address> registers = interruption.registers();
    const Address first = address_of(registers.data());
    // A register may hold the only pointer to a fake frame, or a nested context's return address.
    if (scan({first, first + registers.size_bytes()}, own_fake_stack())) {
        scan(os::own_stack(0), nullptr);
    }
    const auto pin = [&](Address address) {
        if (heap_.contains(address)) {
            words_.push_back(address);
        }
    };
    // A vector loop may round its pointers down to before its arrays, as glibc's strcmp does, or
    // step past their end and turn back, as its strchr does.
    if (!interruption.system_call()) {
        constexpr Address widest_vector = 64;
        for (const Address cursor : registers) {
            for (Address step = widest_vector; step <= 4 * widest_vector; step += widest_vector) {
                pin(cursor - step);
                pin(cursor + step);
            }
            for (const Address distance : registers) {
                pin(cursor + distance + 4 * widest_vector);
            }
        }
    }
    // A loop over two objects may keep only the distance from one to the other.
    for (const Address base : registers) {
        for (const Address index : registers) {
            for (const Address scale : {1U, 2U, 4U, 8U}) {
                pin(base + index * scale);
            }
        }
    }
}

__attribute__((noinline)) void StackSnapshot::take(const Span* fiber,
                                                   const os::Interruption* interruption) {
    // Spills the callee-saved registers into this frame. setjmp would scramble some of them.
    __builtin_unwind_init();
    const valgrind::Muted muted;
    words_.clear();
    is_on_fiber_ = fiber != nullptr;
    if (interruption != nullptr && interruption->is_exact()) {
        // The handler's frames and the signal frame lie over dead frames, so they are left out.
        scan_frames(fiber, interruption->lowest_live_address());
        for (const Span vectors : interruption->vector_registers()) {
            scan(vectors, own_fake_stack());
        }
    } else {
        scan_from_here(fiber);
    }
    if (interruption != nullptr) {
        scan_registers(*interruption);
    }
    valgrind::make_defined({address_of(words_.begin()), address_of(words_.end())});
}

bool is_local(Span stack, Address address) {
    return stack.contains(address) || !fake_frame_at(own_fake_stack(), address).empty();
}

} // namespace tenure::detail
