// The format of .eh_frame is in the Linux Standard Base, and its instructions are DWARF's.
#include "debug_info/frame_rule.hpp"

#include "debug_info/cursor.hpp"

#include <array>

// Both libgcc and LLVM's libunwind have it, but GCC's <unwind.h> does not declare it.
extern "C" __attribute__((visibility("default"))) const void*
tenure_find_frame_description(const void* instruction, void* bases) __asm__("_Unwind_Find_FDE");

namespace tenure::detail {
namespace {

using dwarf::Cursor;
using dwarf::Unreadable;

constexpr std::uint64_t frame_pointer_register = 6;
constexpr std::uint64_t stack_pointer_register = 7;
constexpr std::uint64_t return_address_register = 16;

// clang-format off
enum class FrameOpcode : std::uint8_t {
    nop, advance_loc1 = 2, advance_loc2, advance_loc4, undefined = 7, remember_state = 10,
    restore_state, def_cfa, def_cfa_register, def_cfa_offset, gnu_args_size = 0x2E,
    advance_loc = 0x40, offset = 0x80, restore = 0xC0, // these have an operand in their low bits
};
// clang-format on

/// Runs call frame instructions as far as one place in a function. It throws Unreadable for any
/// that ordinary compiled code does not use.
class FrameProgram {
public:
    explicit FrameProgram(std::uint64_t bytes_into_function) : target_{bytes_into_function} {}

    void run(Cursor program) {
        while (!program.at_end() && reached_ <= target_) {
            const std::uint8_t first = program.byte();
            const auto operand = static_cast<std::uint8_t>(first < 0x40 ? 0 : first & 0x3F);
            step(FrameOpcode{static_cast<std::uint8_t>(first - operand)}, operand, program);
        }
    }

    [[nodiscard]] FrameRule rule() const {
        using enum FrameRule::Kind;
        if (state_.is_outermost) {
            return {outermost};
        }
        const bool is_from_stack = state_.cfa_register == stack_pointer_register;
        if ((!is_from_stack && state_.cfa_register != frame_pointer_register) ||
            state_.cfa_offset % word_bytes != 0 || state_.return_address_words != 1) {
            return {};
        }
        return {is_from_stack ? from_stack_pointer : from_frame_pointer,
                state_.cfa_offset / word_bytes, state_.frame_pointer_words};
    }

private:
    struct State {
        std::uint64_t cfa_register = 0;
        std::uint64_t cfa_offset = 0;
        std::uint64_t frame_pointer_words = 0;
        std::uint64_t return_address_words = 0;
        bool is_outermost = false;
    };

    void step(FrameOpcode opcode, std::uint8_t operand, Cursor& program) {
        using enum FrameOpcode;
        switch (opcode) {
        case nop:
            break;
        case advance_loc:
            reached_ += operand;
            break;
        case advance_loc1:
        case advance_loc2:
        case advance_loc4:
            reached_ +=
                program.fixed(opcode == advance_loc1 ? 1 : (opcode == advance_loc2 ? 2 : 4));
            break;
        case offset:
        case restore:
            save(operand, opcode == offset ? program.unsigned_number() : 0);
            break;
        case undefined:
            require(program.unsigned_number() == return_address_register);
            state_.is_outermost = true;
            break;
        case remember_state:
            require(depth_ < remembered_.size());
            remembered_[depth_++] = state_;
            break;
        case restore_state:
            require(depth_ != 0);
            state_ = remembered_[--depth_];
            break;
        case def_cfa:
            state_.cfa_register = program.unsigned_number();
            [[fallthrough]];
        case def_cfa_offset:
            state_.cfa_offset = program.unsigned_number();
            break;
        case def_cfa_register:
            state_.cfa_register = program.unsigned_number();
            break;
        case gnu_args_size:
            program.unsigned_number();
            break;
        default:
            throw Unreadable{};
        }
    }

    void save(std::uint64_t saved_register, std::uint64_t words_below_cfa) {
        require(saved_register != stack_pointer_register);
        if (saved_register == frame_pointer_register) {
            state_.frame_pointer_words = words_below_cfa;
        } else if (saved_register == return_address_register) {
            state_.return_address_words = words_below_cfa;
        }
    }

    static void require(bool condition) {
        if (!condition) {
            throw Unreadable{};
        }
    }

    const std::uint64_t target_;
    std::uint64_t reached_ = 0;
    State state_;
    std::array<State, 4> remembered_{};
    std::size_t depth_ = 0;
};

/// What follows the length of the record at `start`.
Cursor frame_record_at(const char* start) {
    constexpr std::size_t length_bytes = 4;
    return Cursor{{start + length_bytes, Cursor{{start, length_bytes}}.fixed(length_bytes)}};
}

/// Skips the head of the record that many functions share. Returns false unless it is the usual.
bool skip_common_head(Cursor& common) {
    constexpr char relative_32_bit_addresses = 0x1B;
    common.take(5); // its id and version
    // 'R' says that the last byte of the data is the encoding. A signal's frame has an 'S' after
    // it.
    const std::string_view augmentation = common.text();
    return augmentation.starts_with('z') && augmentation.ends_with('R') &&
           common.unsigned_number() == 1 && common.signed_number() == -std::int64_t{word_bytes} &&
           common.byte() == return_address_register &&
           common.take(common.unsigned_number()).ends_with(relative_32_bit_addresses);
}

} // namespace

FrameRule frame_rule_at(Address instruction) {
    struct {
        Address text, data, function;
    } bases{};
    const void* const found = tenure_find_frame_description(pointer_to(instruction), &bases);
    if (found == nullptr) {
        return {FrameRule::Kind::outermost};
    }
    try {
        Cursor own = frame_record_at(static_cast<const char*>(found));
        const char* const link = own.position();
        Cursor common = frame_record_at(link - own.fixed(4));
        if (!skip_common_head(common)) {
            return {};
        }
        own.take(8);                     // the function's start and size
        own.take(own.unsigned_number()); // its table of handlers
        FrameProgram program{instruction - bases.function};
        program.run(common);
        program.run(own);
        return program.rule();
    } catch (const Unreadable&) {
        return {};
    }
}

} // namespace tenure::detail
